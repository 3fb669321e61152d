package icekeel.planning;

import icekeel.planning.Filter.Leaf;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.expressions.Expression.Operation;
import org.apache.iceberg.types.Type.TypeID;

/** Where the server's plan differs from Java's. docs/compatibility.md has a row for each. */
enum Departure {
  SIGNED_ZERO,
  UUID_ORDER,
  INTEGER_LIMITS,
  TRANSFORM_OF_IDENTITY,
  NANOSECOND_LIST,
  ONE_BOUND,
  TRANSFORM_STATISTICS,
  EITHER_SCHEMA,
  MORE_DELETES,
  FEWER_DELETES,
  ROW_ID_AFTER_UPGRADE,
  NAN_PARTITION,
  DROPPED_SOURCE,
  INFINITE_RESIDUAL,
  OUTDATED_RESIDUAL;

  /** Whether Java fails on this leaf in a table with these specs, or prunes by another test. */
  boolean misleadsJava(Leaf leaf, Collection<PartitionSpec> specs) {
    boolean identity =
        specs.stream()
            .flatMap(spec -> spec.getFieldsBySourceId(leaf.id()).stream())
            .anyMatch(field -> field.transform().isIdentity());
    return switch (this) {
      case TRANSFORM_OF_IDENTITY -> identity && leaf.isTransformed();
      case NANOSECOND_LIST ->
          identity
              && leaf.type() == TypeID.TIMESTAMP_NANO
              && leaf.is(Operation.IN, Operation.NOT_IN);
      default -> false;
    };
  }

  /** Whether this is a reason to keep a file of these rows that Java drops because of that leaf. */
  boolean keeps(Leaf leaf, List<Row> rows) {
    return switch (this) {
      case SIGNED_ZERO -> leaf.literals().anyMatch(Reading::isZero);
      case UUID_ORDER -> leaf.type() == TypeID.UUID;
      case INTEGER_LIMITS -> isAtLimit(leaf, rows);
      default -> false;
    };
  }

  /** Whether this is a reason to drop a file that Java keeps because of that leaf. */
  boolean drops(Leaf leaf, ContentFile<?> file, List<Row> rows) {
    return switch (this) {
      case UUID_ORDER -> leaf.type() == TypeID.UUID && !leaf.isOrder();
      case INTEGER_LIMITS -> isAtLimit(leaf, rows);
      case ONE_BOUND ->
          leaf.is(Operation.IN, Operation.STARTS_WITH)
              && !has(file.lowerBounds(), leaf.id())
              && has(file.upperBounds(), leaf.id());
      case TRANSFORM_STATISTICS ->
          leaf.isTransformed() && leaf.is(Operation.IS_NULL, Operation.STARTS_WITH);
      default -> false;
    };
  }

  /** Why the server may leave out a delete file that Java attaches, or null. */
  static Departure ofLacking(Delete delete, Data data, Filter filter) {
    if (delete.isByPosition()) {
      return null;
    }
    List<Integer> keys = delete.file().equalityFieldIds();
    boolean incomplete =
        keys.stream()
            .anyMatch(id -> !hasBothBounds(delete.file(), id) || !hasBothBounds(data.file(), id));
    boolean filtered =
        filter.leaves().stream()
            .filter(leaf -> keys.contains(leaf.id()))
            .anyMatch(
                leaf ->
                    Arrays.stream(values())
                        .anyMatch(each -> each.drops(leaf, delete.file(), delete.keys())));
    return incomplete || filtered ? FEWER_DELETES : null;
  }

  static boolean hasBounds(ContentFile<?> file, int id) {
    return has(file.lowerBounds(), id) || has(file.upperBounds(), id);
  }

  String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  private static boolean hasBothBounds(ContentFile<?> file, int id) {
    return has(file.lowerBounds(), id) && has(file.upperBounds(), id);
  }

  private static boolean has(Map<Integer, ?> statistics, int id) {
    return statistics != null && statistics.containsKey(id);
  }

  private static boolean isAtLimit(Leaf leaf, List<Row> rows) {
    Stream<Object> stored = rows.stream().map(row -> row.values().get(leaf.id()));
    return (leaf.type() == TypeID.INTEGER || leaf.type() == TypeID.LONG)
        && Stream.concat(leaf.literals(), stored).anyMatch(Values::isNearLimit);
  }
}
