package icekeel.planning;

import icekeel.planning.Filter.Leaf;
import java.util.List;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types.NestedField;

/** Names the kinds of case that one scan shows. */
record Coverage(Tally tally, Table table, Scan scan) {
  void planned(int files) {
    tally.count("scans");
    tally.count("scan " + scan.source().kind());
    countIf(!scan.caseSensitive(), "case-insensitive");
    // Only a filter that keeps some files and drops others has shown that it works.
    if (files == 0 || files == scan.source().contents().data().size()) {
      return;
    }
    List<Leaf> leaves = scan.filter().leaves();
    if (leaves.size() == 1) {
      selected(leaves.get(0));
    } else {
      tally.count("selects with and/or");
    }
  }

  void kept(Data data, FileScanTask task) {
    tally.count("files kept");
    countIf(task.file().firstRowId() != null, "first row id");
    countIf(
        task.file().lowerBounds() != null && !task.file().lowerBounds().isEmpty(), "bounds sent");
    countIf(data.file().lowerBounds() == null, "file without statistics");
    countIf(data.place().specId() != table.spec().specId(), "file of an older spec");
    countIf(data.values().anyMatch(Values::isNaN), "file with NaN");
    countIf(
        data.values().map(Values::widest).anyMatch(Double.valueOf(-0.0)::equals), "file with -0.0");
    for (PartitionField field : table.specs().get(data.place().specId()).fields()) {
      tally.count("partition " + TransformChoice.name(field.transform()));
    }
  }

  void dropped(Data data) {
    tally.count("files dropped");
    List<Leaf> leaves = scan.filter().leaves();
    if (leaves.size() != 1 || Departure.hasBounds(data.file(), leaves.get(0).id())) {
      return;
    }
    for (PartitionField field : table.specs().get(data.place().specId()).fields()) {
      countIf(
          field.sourceId() == leaves.get(0).id(),
          "pruned by " + TransformChoice.name(field.transform()));
    }
  }

  private void selected(Leaf leaf) {
    NestedField column = leaf.test().column();
    tally.count("selects with " + leaf.operation());
    countIf(leaf.negated(), "selects with NOT");
    tally.count("selects by " + column.type().toString().replaceFirst("[(\\[<].*", ""));
    tally.count("selects by term " + TransformChoice.name(leaf.test().transform()));
    countIf(column.initialDefault() != null, "selects by a column with a default");
    countIf(
        Columns.parent(scan.source().schema(), leaf.id()) != null, "selects by a nested column");
  }

  private void countIf(boolean condition, String kind) {
    if (condition) {
      tally.count(kind);
    }
  }
}
