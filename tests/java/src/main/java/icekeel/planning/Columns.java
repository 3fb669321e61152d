package icekeel.planning;

import icekeel.oracle.Dice;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** Makes columns, and finds them. */
final class Columns {
  private static final List<String> FIRST_TYPES =
      List.of(
          "boolean",
          "int",
          "long",
          "float",
          "double",
          "decimal(9,2)",
          "date",
          "time",
          "timestamp",
          "timestamptz",
          "timestamp_ns",
          "timestamptz_ns",
          "string",
          "uuid",
          "fixed[3]",
          "binary");

  private final Dice dice;
  private int made;

  Columns(Dice dice) {
    this.dice = dice;
  }

  /** Every field that is not inside a list or a map, each struct before its members. */
  static List<NestedField> of(Schema schema, Predicate<Type> wanted) {
    List<NestedField> fields = new ArrayList<>(schema.columns());
    for (int i = 0; i < fields.size(); i++) {
      if (fields.get(i).type().isStructType()) {
        fields.addAll(fields.get(i).type().asStructType().fields());
      }
    }
    return fields.stream().filter(field -> wanted.test(field.type())).toList();
  }

  /** The struct that holds a field, or null at the top. */
  static NestedField parent(Schema schema, int id) {
    return of(schema, Type::isStructType).stream()
        .filter(struct -> struct.type().asStructType().field(id) != null)
        .findFirst()
        .orElse(null);
  }

  /** The seeds take turns with the type of the first column, so that a short run has them all. */
  static Type firstType(long seed) {
    return Types.fromPrimitiveString(FIRST_TYPES.get(Math.floorMod(seed, FIRST_TYPES.size())));
  }

  Schema schema(int version, Type first) {
    List<NestedField> fields = new ArrayList<>(List.of(field(first)));
    fields.addAll(dice.several(1, 4, () -> field(type(version, 2))));
    return new Schema(fields);
  }

  String name() {
    return dice.oneOf("c", "c", "Col", "a b", "É") + ++made;
  }

  Type ordered(int version) {
    if (version >= 3 && dice.percent(15)) {
      return Types.fromPrimitiveString(dice.oneOf("timestamp_ns", "timestamptz_ns"));
    }
    String number = dice.oneOf("int", "int", "long", "float", "double");
    String decimal = dice.oneOf("decimal(9,2)", "decimal(18,0)", "decimal(38,10)");
    String time = dice.oneOf("date", "date", "time", "timestamp", "timestamptz");
    String other = dice.oneOf("boolean", "uuid", "fixed[3]", "binary");
    return Types.fromPrimitiveString(
        dice.oneOf(number, number, number, decimal, time, time, "string", "string", other, other));
  }

  private Type type(int version, int depth) {
    if (depth > 0 && dice.percent(15)) {
      return Types.StructType.of(dice.several(1, 3, () -> field(type(version, depth - 1))));
    }
    if (dice.percent(4)) {
      return Types.ListType.ofOptional(++made, Types.IntegerType.get());
    }
    if (version >= 3 && dice.percent(12)) {
      return Types.fromTypeName(dice.oneOf("unknown", "variant", "geometry", "geography"));
    }
    return ordered(version);
  }

  private NestedField field(Type type) {
    String name = name();
    return type.typeId() != Type.TypeID.UNKNOWN && dice.percent(25)
        ? NestedField.required(made, name, type)
        : NestedField.optional(made, name, type);
  }
}
