package icekeel.planning;

import icekeel.oracle.Dice;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.UUID;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.UUIDUtil;

/** Values in Iceberg's internal form. They are few, so they meet, and lie on the boundaries. */
final class Values {
  private static final long HOUR = 3_600_000_000L;
  private static final long DAY = 24 * HOUR;

  private Values() {}

  static boolean isOrdered(Type type) {
    return switch (type.typeId()) {
      case STRUCT, LIST, MAP, VARIANT, GEOMETRY, GEOGRAPHY, UNKNOWN -> false;
      default -> true;
    };
  }

  static boolean isFloating(Type type) {
    return type.typeId() == Type.TypeID.FLOAT || type.typeId() == Type.TypeID.DOUBLE;
  }

  static boolean isNaN(Object value) {
    return value instanceof Number number && Double.isNaN(number.doubleValue());
  }

  static boolean isInfinite(Object value) {
    return value instanceof Number number && Double.isInfinite(number.doubleValue());
  }

  /** Whether a step or a truncation can overflow an int or a long. */
  static boolean isNearLimit(Object value) {
    if (!(widest(value) instanceof Long number)) {
      return false;
    }
    double size = Math.abs((double) number);
    return Math.abs(size - 0x1p31) < 16 || size == 0x1p63;
  }

  /** Of a type without order, the model only knows that there is a value. */
  static Object random(Dice dice, Type type) {
    return switch (type.typeId()) {
      case BOOLEAN -> dice.percent(50);
      case INTEGER -> (int) whole(dice, Integer.MIN_VALUE, Integer.MAX_VALUE);
      case LONG -> whole(dice, Long.MIN_VALUE, Long.MAX_VALUE);
      case FLOAT -> (float) floating(dice);
      case DOUBLE -> floating(dice);
      case DECIMAL -> decimal(dice, (Types.DecimalType) type);
      case DATE -> day(dice);
      case TIME -> timeOfDay(dice);
      case TIMESTAMP -> day(dice) * DAY + timeOfDay(dice);
      case TIMESTAMP_NANO -> (day(dice) * DAY + timeOfDay(dice)) * 1000 + dice.oneOf(0, 0, 1, 999);
      case STRING -> String.join("", dice.several(0, 4, () -> letter(dice)));
      case UUID -> new UUID((long) dice.oneOf(0, 1, 0x7f, 0x80, 0xff) << 56, dice.between(-2, 2));
      case FIXED -> bytes(dice, ((Types.FixedType) type).length());
      case BINARY -> bytes(dice, dice.between(0, 4));
      case UNKNOWN -> null;
      default -> Boolean.TRUE;
    };
  }

  /** A value that JSON can carry as a literal or a default. */
  static Object finite(Dice dice, Type type) {
    Object value = random(dice, type);
    boolean fits = !(value instanceof Number number) || Double.isFinite(number.doubleValue());
    return fits ? value : finite(dice, type);
  }

  /** What a reader makes of a value that was written before its column was promoted. */
  static Object promoted(Object value, Type type) {
    boolean wide = type.typeId() == Type.TypeID.LONG || type.typeId() == Type.TypeID.DOUBLE;
    return wide ? widest(value) : value;
  }

  /** A form in which equal values are equal objects, whenever they were written. */
  static Object widest(Object value) {
    if (value instanceof Integer number) {
      return number.longValue();
    }
    if (value instanceof Float number) {
      return number.doubleValue();
    }
    if (value instanceof byte[] bytes) {
      return ByteBuffer.wrap(bytes);
    }
    return value instanceof CharSequence text ? text.toString() : value;
  }

  /** The order of bounds in the specification: -0.0 before 0.0, and bytes unsigned. */
  @SuppressWarnings("unchecked")
  static int compare(Object left, Object right) {
    if (left instanceof Number || left instanceof Boolean) {
      return ((Comparable<Object>) widest(left)).compareTo(widest(right));
    }
    return Arrays.compareUnsigned(bytesOf(left), bytesOf(right));
  }

  static String show(Object value) {
    return value instanceof ByteBuffer
        ? "0x" + HexFormat.of().formatHex(bytesOf(value))
        : value instanceof CharSequence ? "\"" + value + "\"" : String.valueOf(value);
  }

  private static byte[] bytesOf(Object value) {
    if (value instanceof CharSequence text) {
      return text.toString().getBytes(StandardCharsets.UTF_8);
    }
    return value instanceof UUID uuid
        ? UUIDUtil.convert(uuid)
        : ByteBuffers.toByteArray((ByteBuffer) value);
  }

  private static long whole(Dice dice, long lowest, long highest) {
    if (dice.percent(85)) {
      return dice.between(-25, 25);
    }
    return dice.oneOf(lowest, highest, highest - 1, lowest / 3, highest / 3);
  }

  private static double floating(Dice dice) {
    if (dice.percent(55)) {
      return dice.between(-20, 20) / 10.0;
    }
    double infinity = Double.POSITIVE_INFINITY;
    return dice.oneOf(
        0.0, -0.0, 0.0, -0.0, Double.NaN, Double.NaN, 1e30, -1e-30, infinity, -infinity);
  }

  private static BigDecimal decimal(Dice dice, Types.DecimalType type) {
    BigInteger largest = BigInteger.TEN.pow(type.precision() - 1).subtract(BigInteger.ONE);
    BigInteger unscaled =
        dice.percent(85)
            ? BigInteger.valueOf(dice.oneOf(1, 1, 16) * dice.between(-16, 16))
            : dice.oneOf(largest, largest.negate());
    return new BigDecimal(unscaled, type.scale());
  }

  private static int day(Dice dice) {
    return dice.oneOf(-25_508, -365, -31, 0, 0, 31, 365, 11_016, 20_454) + dice.between(-1, 1);
  }

  private static long timeOfDay(Dice dice) {
    return dice.oneOf(0L, 0L, 1L, HOUR - 1, HOUR, 12 * HOUR + 500_000, DAY - HOUR, DAY - 1);
  }

  /** UTF-16 orders the last three differently from UTF-8, and the last has no successor. */
  private static String letter(Dice dice) {
    return dice.percent(75)
        ? dice.oneOf("a", "a", "b", "c")
        : dice.oneOf("Z", "\"", "é", "\uFFFD", "😀", "\uDBFF\uDFFF");
  }

  private static ByteBuffer bytes(Dice dice, int length) {
    byte[] bytes = new byte[length];
    for (int i = 0; i < length; i++) {
      bytes[i] = dice.oneOf(0, 0, 1, 0x7f, 0x80, 0xff).byteValue();
    }
    return ByteBuffer.wrap(bytes);
  }
}
