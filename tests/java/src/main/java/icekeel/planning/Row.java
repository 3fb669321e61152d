package icekeel.planning;

import icekeel.oracle.Dice;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;

/** A value or null for each field id that existed when the row was written. */
record Row(Map<Integer, Object> values) {
  static final Row EMPTY = new Row(Map.of());

  /** A row of `schema` that has some of this row's values, and random ones elsewhere. */
  Row varied(Dice dice, Schema schema, int percentKept) {
    Map<Integer, Object> made = new TreeMap<>();
    for (NestedField field : Columns.of(schema, type -> true)) {
      int id = field.fieldId();
      NestedField parent = Columns.parent(schema, id);
      boolean kept = values.containsKey(id) && dice.percent(percentKept);
      Object value = kept ? get(schema, id) : dice.maybe(85, Values.random(dice, field.type()));
      if (parent != null && made.get(parent.fieldId()) == null) {
        value = null;
      } else if (value == null && field.isRequired()) {
        value = Values.random(dice, field.type());
      }
      made.put(id, value);
    }
    return new Row(made);
  }

  Row only(Collection<Integer> ids) {
    Map<Integer, Object> kept = new TreeMap<>(values);
    kept.keySet().retainAll(ids);
    return new Row(kept);
  }

  /** What a reader with this schema sees. */
  Object get(Schema schema, int id) {
    NestedField field = schema.findField(id);
    if (values.containsKey(id)) {
      return Values.promoted(values.get(id), field.type());
    }
    NestedField parent = Columns.parent(schema, id);
    return parent != null && get(schema, parent.fieldId()) == null ? null : field.initialDefault();
  }

  List<Object> partition(Schema schema, PartitionSpec spec) {
    return spec.fields().stream()
        .map(
            field ->
                field.transform().isVoid()
                    ? null
                    : apply(field.transform(), schema, field.sourceId()))
        .toList();
  }

  @SuppressWarnings("unchecked")
  Object apply(Transform<?, ?> transform, Schema schema, int id) {
    Type type = schema.findType(id);
    return ((Transform<Object, Object>) transform).bind(type).apply(get(schema, id));
  }

  @Override
  public String toString() {
    return values.entrySet().stream()
        .map(entry -> entry.getKey() + "=" + Values.show(entry.getValue()))
        .collect(Collectors.joining(", ", "{", "}"));
  }
}
