package icekeel.planning;

import icekeel.oracle.Dice;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.UpdatePartitionSpec;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** Changes a table's schema, spec, sort order, version and manifest codec. */
final class Evolution {
  private static final Map<String, String> PROMOTIONS =
      Map.of("int", "long", "float", "double", "decimal(9, 2)", "decimal(20, 2)");

  private final Dice dice;
  private final Columns columns;
  private final Table table;
  private final Tally tally;
  private String freedName;
  private int partitionFields;

  Evolution(Dice dice, Columns columns, Table table, Tally tally) {
    this.dice = dice;
    this.columns = columns;
    this.table = table;
    this.tally = tally;
  }

  void step() {
    dice.<Runnable>oneOf(
            this::addColumn,
            this::addColumn,
            this::renameColumn,
            this::dropColumn,
            this::promoteColumn,
            this::promoteColumn,
            this::addPartitionField,
            this::addPartitionField,
            this::removePartitionField,
            this::sort,
            this::upgrade,
            this::upgrade,
            this::chooseCodec)
        .run();
  }

  void chooseCodec() {
    String codec = dice.oneOf("gzip", "zstd", "snappy", "uncompressed");
    table.updateProperties().set("write.manifest.compression-codec", codec).commit();
    tally.count("codec " + codec);
  }

  void addPartitionField() {
    NestedField source = dice.pick(Columns.of(table.schema(), Values::isOrdered));
    Transform<?, ?> transform = transformOf(source.type());
    boolean taken =
        table.spec().fields().stream()
            .filter(field -> field.sourceId() == source.fieldId())
            .anyMatch(field -> field.transform().dedupName().equals(transform.dedupName()));
    if (!taken) {
      UpdatePartitionSpec update = table.updateSpec();
      update.addField("p" + ++partitionFields, Expressions.transform(name(source), transform));
      update.commit();
      tally.count("add partition field");
    }
  }

  private Transform<?, ?> transformOf(Type type) {
    if (dice.percent(7)) {
      return Transforms.alwaysNull();
    }
    return switch (type.typeId()) {
        // The server refuses to plan its identity, so such a table shows little.
      case FIXED -> dice.percent(25) ? Transforms.identity() : Transforms.bucket(3);
        // It has so many other transforms that its identity would be rare.
      case TIMESTAMP_NANO ->
          dice.percent(30) ? Transforms.identity() : TransformChoice.suiting(dice, type);
      default -> TransformChoice.suiting(dice, type);
    };
  }

  private void removePartitionField() {
    List<PartitionField> fields =
        table.spec().fields().stream().filter(field -> !field.transform().isVoid()).toList();
    if (!fields.isEmpty()) {
      table.updateSpec().removeField(dice.pick(fields).name()).commit();
      tally.count("remove partition field");
    }
  }

  private void addColumn() {
    int version = TableUtil.formatVersion(table);
    List<NestedField> structs = Columns.of(table.schema(), Type::isStructType);
    String parent = structs.isEmpty() || dice.percent(60) ? null : name(dice.pick(structs));
    Type type = columns.ordered(version);
    UpdateSchema update = table.updateSchema();
    if (version < 3 || dice.percent(25)) {
      update.addColumn(parent, newName(), type).commit();
      tally.count("add column");
      return;
    }
    Literal<?> initial = Filters.literal(dice, type, Values.finite(dice, type));
    if (dice.percent(30)) {
      update.addRequiredColumn(parent, newName(), type, null, initial);
    } else {
      update.addColumn(parent, newName(), type, null, initial);
    }
    update.commit();
    tally.count("add column with default");
  }

  private void renameColumn() {
    NestedField field = dice.pick(Columns.of(table.schema(), type -> true));
    table.updateSchema().renameColumn(name(field), newName()).commit();
    freedName = field.name();
    tally.count("rename column");
  }

  private void dropColumn() {
    NestedField field = dice.pick(Columns.of(table.schema(), Values::isOrdered));
    if (!isSource(field, table.specs().values())) {
      drop(field);
    }
  }

  /** Drops a column by which files are partitioned. Java's later commits would spoil the table. */
  void dropSource() {
    List<PartitionField> before = table.spec().fields();
    removePartitionField();
    before.stream()
        .filter(field -> table.spec().getFieldsBySourceId(field.sourceId()).isEmpty())
        .findFirst()
        .ifPresent(field -> drop(table.schema().findField(field.sourceId())));
  }

  private void drop(NestedField field) {
    List<NestedField> ordered = Columns.of(table.schema(), Values::isOrdered);
    NestedField parent = Columns.parent(table.schema(), field.fieldId());
    boolean alone = parent != null && parent.type().asStructType().fields().size() == 1;
    boolean sorted =
        table.sortOrder().fields().stream().anyMatch(key -> key.sourceId() == field.fieldId());
    if (ordered.size() > 1 && !alone && !sorted && !isSource(field, List.of(table.spec()))) {
      table.updateSchema().deleteColumn(name(field)).commit();
      freedName = field.name();
      tally.count(isSource(field, table.specs().values()) ? "drop source" : "drop column");
    }
  }

  private void promoteColumn() {
    List<NestedField> fields =
        Columns.of(table.schema(), type -> PROMOTIONS.containsKey(type.toString()));
    if (!fields.isEmpty()) {
      NestedField field = dice.pick(fields);
      String wider = PROMOTIONS.get(field.type().toString());
      table.updateSchema().updateColumn(name(field), Types.fromPrimitiveString(wider)).commit();
      tally.count(isSource(field, table.specs().values()) ? "promote source" : "promote column");
    }
  }

  private void sort() {
    NestedField key = dice.pick(Columns.of(table.schema(), Values::isOrdered));
    table.replaceSortOrder().asc(name(key)).commit();
  }

  void upgrade() {
    int version = TableUtil.formatVersion(table);
    if (version < 3) {
      table.updateProperties().set("format-version", String.valueOf(version + 1)).commit();
      tally.count("upgrade");
    }
  }

  private static boolean isSource(NestedField column, Collection<PartitionSpec> specs) {
    Stream<PartitionField> fields = specs.stream().flatMap(spec -> spec.fields().stream());
    return fields.anyMatch(field -> field.sourceId() == column.fieldId());
  }

  /** Often the name that another column has had, which only its id tells apart. */
  private String newName() {
    String name = freedName != null && dice.percent(60) ? freedName : columns.name();
    freedName = null;
    return name;
  }

  private String name(NestedField field) {
    return table.schema().findColumnName(field.fieldId());
  }
}
