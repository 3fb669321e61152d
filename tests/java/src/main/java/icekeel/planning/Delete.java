package icekeel.planning;

import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Schema;

/**
 * A delete file with the positions or the keys that it would hold. `schema` is the one that the
 * keys were written with.
 */
record Delete(
    Kind kind,
    DeleteFile file,
    Place place,
    Set<Position> positions,
    List<Row> keys,
    Schema schema,
    long sequence) {
  enum Kind {
    PARTITION_POSITIONS,
    FILE_POSITIONS,
    VECTOR,
    PARTITION_EQUALITY,
    GLOBAL_EQUALITY
  }

  record Position(String path, int row) {}

  /** Vectors share files. */
  static String name(DeleteFile file) {
    return file.location() + (file.contentOffset() == null ? "" : "@" + file.contentOffset());
  }

  Delete at(long newSequence) {
    return new Delete(kind, file, place, positions, keys, schema, newSequence);
  }

  boolean isByPosition() {
    return !positions.isEmpty();
  }

  /** The specification's rules, except that a vector displaces position delete files. */
  boolean covers(Data data) {
    boolean together = place.isSameAs(data.place());
    return switch (kind) {
      case PARTITION_POSITIONS -> together && data.sequence() <= sequence;
      case FILE_POSITIONS, VECTOR -> positions.iterator().next().path().equals(data.path());
      case PARTITION_EQUALITY -> together && data.sequence() < sequence;
      case GLOBAL_EQUALITY -> data.sequence() < sequence;
    };
  }

  boolean removes(Data data, int row) {
    return positions.contains(new Position(data.path(), row))
        || keys.stream().anyMatch(key -> hasKey(data.rows().get(row), key));
  }

  private boolean hasKey(Row row, Row key) {
    return file.equalityFieldIds().stream()
        .allMatch(
            id ->
                Objects.equals(
                    Values.widest(row.get(schema, id)), Values.widest(key.get(schema, id))));
  }

  @Override
  public String toString() {
    Object content = isByPosition() ? positions : file.equalityFieldIds() + " of " + keys;
    return "%s %s in %s, sequence %d: %s%n      %s"
        .formatted(kind, name(file), place, sequence, content, Description.statistics(file));
  }
}
