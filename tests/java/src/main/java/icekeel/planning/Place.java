package icekeel.planning;

import java.util.List;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;

/** A partition of one spec. */
record Place(int specId, List<Object> values) {
  boolean isSameAs(Place other) {
    return specId == other.specId && widest().equals(other.widest());
  }

  PartitionData toPartition(PartitionSpec spec) {
    PartitionData partition = new PartitionData(spec.partitionType());
    for (int i = 0; i < values.size(); i++) {
      partition.set(i, Values.promoted(values.get(i), partition.getType(i)));
    }
    return partition;
  }

  private List<Object> widest() {
    return values.stream().map(Values::widest).toList();
  }

  @Override
  public String toString() {
    return "spec " + specId + " " + values.stream().map(Values::show).toList();
  }
}
