package icekeel.planning;

import icekeel.oracle.Dice;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.BinaryUtil;
import org.apache.iceberg.util.UnicodeUtil;

/** The statistics of one file: always true of its rows, but often cut short or left out. */
final class Statistics {
  private final Dice dice;
  private final Map<Integer, Long> sizes = new HashMap<>();
  private final Map<Integer, Long> counts = new HashMap<>();
  private final Map<Integer, Long> nulls = new HashMap<>();
  private final Map<Integer, Long> nans = new HashMap<>();
  private final Map<Integer, ByteBuffer> lower = new HashMap<>();
  private final Map<Integer, ByteBuffer> upper = new HashMap<>();

  private Statistics(Dice dice) {
    this.dice = dice;
  }

  static Metrics of(Dice dice, Schema schema, List<Row> rows) {
    if (dice.percent(8)) {
      return new Metrics((long) rows.size(), null, null, null, null);
    }
    Statistics made = new Statistics(dice);
    for (NestedField field : Columns.of(schema, Values::isOrdered)) {
      int id = field.fieldId();
      if (rows.get(0).values().containsKey(id) && dice.percent(92)) {
        List<Object> values = rows.stream().map(row -> row.get(schema, id)).toList();
        made.count(id, field.type(), values);
        made.bound(id, field.type(), values);
      }
    }
    return new Metrics(
        (long) rows.size(), made.sizes, made.counts, made.nulls, made.nans, made.lower, made.upper);
  }

  private void count(int id, Type type, List<Object> values) {
    sizes.put(id, (long) dice.between(1, 9999));
    mostly(counts, id, (long) values.size());
    mostly(nulls, id, values.stream().filter(Objects::isNull).count());
    if (Values.isFloating(type) && dice.percent(80)) {
      nans.put(id, values.stream().filter(Values::isNaN).count());
    }
  }

  private void bound(int id, Type type, List<Object> values) {
    List<Object> sorted =
        values.stream().filter(v -> v != null && !Values.isNaN(v)).sorted(Values::compare).toList();
    if (sorted.isEmpty()) {
      return;
    }
    Object least = sorted.get(0);
    Object greatest = sorted.get(sorted.size() - 1);
    int length = dice.oneOf(1, 2, 16, 16);
    if (type.typeId() == Type.TypeID.STRING) {
      least = UnicodeUtil.truncateStringMin((String) least, length);
      greatest = UnicodeUtil.truncateStringMax((String) greatest, length);
    } else if (type.typeId() == Type.TypeID.BINARY || type.typeId() == Type.TypeID.FIXED) {
      least = BinaryUtil.truncateBinaryMin((ByteBuffer) least, length);
      greatest = BinaryUtil.truncateBinaryMax((ByteBuffer) greatest, length);
    }
    mostly(lower, id, Conversions.toByteBuffer(type, least));
    mostly(upper, id, Conversions.toByteBuffer(type, greatest));
  }

  private <T> void mostly(Map<Integer, T> map, int id, T value) {
    if (value != null && dice.percent(95)) {
      map.put(id, value);
    }
  }
}
