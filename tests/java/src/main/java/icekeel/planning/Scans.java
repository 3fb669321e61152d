package icekeel.planning;

import icekeel.oracle.Dice;
import icekeel.planning.Scan.Kind;
import icekeel.planning.Scan.Source;
import java.util.List;
import java.util.TreeSet;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.SnapshotUtil;

/** Random scans of a table. */
record Scans(Dice dice, Table table, History history) {
  Scan next() {
    Source source = source();
    Schema schema = source.schema();
    List<NestedField> columns =
        Columns.of(schema, type -> true).stream()
            .filter(column -> isIn(source.localSchema(), column))
            .toList();
    if (columns.isEmpty()) {
      return next();
    }
    List<Integer> ids = columns.stream().map(NestedField::fieldId).toList();
    List<PartitionField> partitioning =
        table.specs().values().stream()
            .flatMap(spec -> spec.fields().stream())
            .filter(field -> ids.contains(field.sourceId()))
            .toList();
    List<Row> rows =
        source.contents().data().stream().flatMap(data -> data.rows().stream()).toList();
    Filter filter = new Filters(dice, schema, columns, partitioning, rows).next();
    List<Integer> statistics =
        source.kind() != Kind.PINNED && dice.percent(25)
            ? dice.several(1, 3, () -> dice.pick(ids))
            : List.of();
    return new Scan(source, filter, dice.percent(80), statistics);
  }

  private static boolean isIn(Schema schema, NestedField column) {
    return column.type().equals(schema.findType(column.fieldId()));
  }

  private Source source() {
    if (table.currentSnapshot() == null || dice.percent(35)) {
      Contents contents = history.contents(table.currentSnapshot());
      return new Source(Kind.CURRENT, null, null, null, table.schema(), table.schema(), contents);
    }
    if (dice.percent(15)) {
      return pinned();
    }
    if (table.refs().size() > 1 && dice.percent(40)) {
      return branch();
    }
    Snapshot snapshot = table.snapshot(dice.pick(history.snapshots()));
    return snapshot.parentId() != null && dice.percent(40)
        ? incremental(snapshot)
        : timeTravel(snapshot);
  }

  private Source branch() {
    String name = dice.pick(new TreeSet<>(table.refs().keySet()));
    Contents contents = history.contents(table.snapshot(name));
    return new Source(Kind.BRANCH, name, null, null, table.schema(), table.schema(), contents);
  }

  private Source pinned() {
    Snapshot current = table.currentSnapshot();
    return new Source(
        Kind.PINNED,
        null,
        null,
        current.snapshotId(),
        table.schema(),
        table.schema(),
        history.contents(current));
  }

  private static boolean reusesName(Schema then, Schema now) {
    return then.idToName().entrySet().stream()
        .anyMatch(
            old ->
                now.findField(old.getValue()) != null
                    && now.findField(old.getValue()).fieldId() != old.getKey());
  }

  private Source timeTravel(Snapshot snapshot) {
    Schema then = table.schemas().get(snapshot.schemaId());
    // Java binds a scan of the current snapshot to the current schema, even in time travel.
    boolean current = snapshot.equals(table.currentSnapshot());
    if (current && reusesName(then, table.schema())) {
      return pinned();
    }
    Schema local = current ? table.schema() : then;
    return new Source(
        Kind.TIME_TRAVEL,
        null,
        null,
        snapshot.snapshotId(),
        then,
        local,
        history.contents(snapshot));
  }

  private Source incremental(Snapshot end) {
    List<Long> line = SnapshotUtil.ancestorIds(end, table::snapshot);
    int length = dice.between(1, line.size() - 1);
    List<Data> added =
        line.subList(0, length).stream().flatMap(id -> history.appended(id).stream()).toList();
    boolean own = dice.percent(50);
    return new Source(
        own ? Kind.INCREMENTAL_WITH_SNAPSHOT_SCHEMA : Kind.INCREMENTAL,
        null,
        line.get(length),
        end.snapshotId(),
        own ? table.schemas().get(end.schemaId()) : table.schema(),
        table.schema(),
        Contents.of(added));
  }
}
