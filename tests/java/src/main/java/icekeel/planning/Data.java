package icekeel.planning;

import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;

/** A data file with the rows that it would hold, and the format version that it was added to. */
record Data(DataFile file, Place place, List<Row> rows, int version, long sequence) {
  String path() {
    return file.location();
  }

  Stream<Object> values() {
    return rows.stream().flatMap(row -> row.values().values().stream());
  }

  Data at(long newSequence) {
    return new Data(file, place, rows, version, newSequence);
  }

  @Override
  public String toString() {
    return "%s in %s, sequence %d%n      rows %s%n      %s"
        .formatted(path(), place, sequence, rows, Description.statistics(file));
  }
}
