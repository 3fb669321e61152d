package icekeel.planning;

import java.util.Collection;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types.NestedField;

/** Recognises the scans whose plan Java's client cannot get or use, whatever a server answers. */
record Obstacles(Table table, Scan scan) {
  /** The departure that explains a failure to plan, or null. */
  Departure ofPlan(Throwable error) {
    if (error.getCause() != null) {
      return ofPlan(error.getCause());
    }
    String message = String.valueOf(error.getMessage());
    if (message.endsWith("value: \"NaN\"") && hasNanPartition()) {
      return Departure.NAN_PARTITION;
    }
    if (message.equals("Type: unknown is not supported")
        && fields().stream().anyMatch(this::isDropped)) {
      return Departure.DROPPED_SOURCE;
    }
    return null;
  }

  /** The departure by which the server may keep any file of this scan, or null. */
  Departure ofExtraFile() {
    if (scan.source().kind() != Scan.Kind.PINNED) {
      return null;
    }
    Schema then = table.schemas().get(table.currentSnapshot().schemaId());
    boolean hasTwoMeanings =
        scan.filter().leaves().stream()
            .anyMatch(
                leaf -> {
                  NestedField old = then.findField(table.schema().findColumnName(leaf.id()));
                  return old != null && old.fieldId() != leaf.id();
                });
    return hasTwoMeanings ? Departure.EITHER_SCHEMA : null;
  }

  /** The departure that spoils the residual of a file's task, or null. */
  Departure ofResidual(Data data) {
    Schema then = scan.source().schema();
    for (Filter.Leaf leaf : scan.filter().leaves()) {
      if (leaf.literals().anyMatch(Values::isInfinite)) {
        return Departure.INFINITE_RESIDUAL;
      }
      boolean same =
          then.findColumnName(leaf.id()).equals(table.schema().findColumnName(leaf.id()))
              && then.findType(leaf.id()).equals(table.schema().findType(leaf.id()));
      if (!same && !data.place().values().isEmpty()) {
        return Departure.OUTDATED_RESIDUAL;
      }
    }
    return null;
  }

  private boolean hasNanPartition() {
    return scan.source().contents().data().stream()
        .anyMatch(data -> data.place().values().stream().anyMatch(Values::isNaN));
  }

  private Collection<PartitionField> fields() {
    return table.specs().values().stream().flatMap(spec -> spec.fields().stream()).toList();
  }

  private boolean isDropped(PartitionField field) {
    return table.schema().findField(field.sourceId()) == null
        && scan.source().schema().findField(field.sourceId()) != null;
  }
}
