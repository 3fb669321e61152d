package icekeel.planning;

import icekeel.oracle.Dice;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SingleValueParser;
import org.apache.iceberg.expressions.Expression.Operation;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;

/** Random filters on `columns` of `schema`, mostly with values at or next to those of `rows`. */
record Filters(
    Dice dice,
    Schema schema,
    List<NestedField> columns,
    List<PartitionField> partitioning,
    List<Row> rows) {
  private static final List<Operation> COMPARISONS =
      List.of(
          Operation.EQ,
          Operation.NOT_EQ,
          Operation.LT,
          Operation.LT_EQ,
          Operation.GT,
          Operation.GT_EQ,
          Operation.IN,
          Operation.NOT_IN);

  /** One of the forms in which Java's clients give such a value. */
  static Literal<?> literal(Dice dice, Type type, Object value) {
    return switch (type.typeId()) {
      case BOOLEAN -> Literal.of((Boolean) value);
      case INTEGER, LONG -> Literal.of(((Number) value).longValue());
      case FLOAT -> Literal.of((Float) value);
      case DOUBLE -> Literal.of((Double) value);
      case DECIMAL -> Literal.of((BigDecimal) value);
      case STRING -> Literal.of((CharSequence) value);
      case UUID -> Literal.of((UUID) value);
      case FIXED, BINARY -> Literal.of((ByteBuffer) value);
      case TIMESTAMP_NANO -> text(type, value);
      default -> dice.percent(50) ? text(type, value) : Literal.of(((Number) value).longValue());
    };
  }

  private static Literal<?> text(Type type, Object value) {
    return Literal.of(SingleValueParser.toJson(type, value).replace("\"", ""));
  }

  Filter next() {
    return dice.percent(5)
        ? new Filter.Constant(dice.percent(85))
        : tree(dice.oneOf(0, 0, 0, 0, 1, 1, 2, 3));
  }

  private Filter tree(int depth) {
    if (depth == 0) {
      return test();
    }
    return switch (dice.between(1, 3)) {
      case 1 -> new Filter.Not(tree(depth - 1));
      case 2 -> new Filter.And(tree(depth - 1), tree(dice.between(0, depth - 1)));
      default -> new Filter.Or(tree(dice.between(0, depth - 1)), tree(depth - 1));
    };
  }

  private Filter.Test test() {
    PartitionField field = partitioning.isEmpty() ? null : dice.maybe(45, dice.pick(partitioning));
    NestedField column = field == null ? dice.pick(columns) : schema.findField(field.sourceId());
    if (!Values.isOrdered(column.type())) {
      Operation operation = dice.oneOf(Operation.IS_NULL, Operation.NOT_NULL);
      return new Filter.Test(operation, column, Transforms.identity(), List.of());
    }
    Transform<?, ?> transform = Transforms.identity();
    if (dice.percent(28)) {
      boolean same = field != null && !field.transform().isVoid() && dice.percent(60);
      transform =
          same
              ? Transforms.fromString(field.transform().toString())
              : TransformChoice.suiting(dice, column.type());
    }
    return test(column, transform);
  }

  private Filter.Test test(NestedField column, Transform<?, ?> transform) {
    Type type = transform.getResultType(column.type());
    Operation operation = operation(type);
    Supplier<Literal<?>> near = () -> near(type, value(column, transform));
    List<Literal<?>> literals =
        switch (operation) {
          case IS_NULL, NOT_NULL, IS_NAN, NOT_NAN -> List.of();
          case IN, NOT_IN -> dice.several(1, 4, near);
          case EQ, NOT_EQ -> List.of(near.get());
          default -> List.of(withinInt(type, near.get()));
        };
    return new Filter.Test(operation, column, transform, literals);
  }

  /** The model uses Java's binding, by which even null is below a constant beyond the type. */
  private static Literal<?> withinInt(Type type, Literal<?> literal) {
    if (type.typeId() != Type.TypeID.INTEGER) {
      return literal;
    }
    long value = (Long) literal.value();
    return Literal.of(Math.max(Integer.MIN_VALUE, Math.min(Integer.MAX_VALUE, value)));
  }

  private Operation operation(Type type) {
    if (Values.isFloating(type) && dice.percent(20)) {
      return dice.oneOf(Operation.IS_NAN, Operation.NOT_NAN);
    }
    if (type.typeId() == Type.TypeID.STRING && dice.percent(30)) {
      return dice.oneOf(Operation.STARTS_WITH, Operation.NOT_STARTS_WITH);
    }
    return dice.percent(14)
        ? dice.oneOf(Operation.IS_NULL, Operation.NOT_NULL)
        : dice.pick(COMPARISONS);
  }

  private Object value(NestedField column, Transform<?, ?> transform) {
    int id = column.fieldId();
    Object value = rows.isEmpty() ? null : dice.maybe(75, dice.pick(rows).get(schema, id));
    if (value == null || Values.isNaN(value)) {
      value = Values.finite(dice, column.type());
    }
    return new Row(Map.of(id, value)).apply(transform, schema, id);
  }

  private Literal<?> near(Type type, Object value) {
    if (dice.percent(70)) {
      return literal(dice, type, value);
    }
    int step = dice.oneOf(-1, 1);
    return switch (type.typeId()) {
        // At the ends this leaves the range of an int.
      case INTEGER, LONG -> Literal.of(((Number) value).longValue() + step);
      case DATE -> literal(dice, type, (Integer) value + step);
      case TIMESTAMP, TIMESTAMP_NANO -> literal(dice, type, (Long) value + step);
      case DECIMAL ->
          Literal.of(
              ((BigDecimal) value).add(BigDecimal.valueOf(step, ((BigDecimal) value).scale())));
      case STRING -> Literal.of(prefix((String) value));
      default -> literal(dice, type, value);
    };
  }

  private String prefix(String text) {
    return text.substring(
        0, text.offsetByCodePoints(0, dice.between(0, text.codePointCount(0, text.length()))));
  }
}
