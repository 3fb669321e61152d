package icekeel.planning;

import java.util.List;
import java.util.stream.Stream;

/** The live files of a snapshot. */
record Contents(List<Data> data, List<Delete> deletes) {
  static final Contents EMPTY = new Contents(List.of(), List.of());

  static Contents of(List<Data> data) {
    return new Contents(data, List.of());
  }

  Contents at(long sequence) {
    return new Contents(
        data.stream().map(each -> each.at(sequence)).toList(),
        deletes.stream().map(each -> each.at(sequence)).toList());
  }

  Contents with(Contents added) {
    return new Contents(
        Stream.concat(data.stream(), added.data.stream()).toList(),
        Stream.concat(deletes.stream(), added.deletes.stream()).toList());
  }

  Contents without(Contents removed) {
    return new Contents(
        data.stream().filter(each -> !removed.data.contains(each)).toList(),
        deletes.stream().filter(each -> !removed.deletes.contains(each)).toList());
  }

  /** The delete files that apply to a data file by the specification. */
  List<Delete> deletesOf(Data file) {
    List<Delete> covering = deletes.stream().filter(delete -> delete.covers(file)).toList();
    if (covering.stream().noneMatch(delete -> delete.kind() == Delete.Kind.VECTOR)) {
      return covering;
    }
    return covering.stream()
        .filter(delete -> delete.kind() == Delete.Kind.VECTOR || !delete.isByPosition())
        .toList();
  }
}
