package icekeel.planning;

import java.util.List;
import java.util.Locale;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expression;

/** One question to both planners. `statistics` has the ids of the columns to send them for. */
record Scan(Source source, Filter filter, boolean caseSensitive, List<Integer> statistics) {
  enum Kind {
    CURRENT,
    /** The current snapshot by its id, with the current names, as Spark 4.1 asks for it. */
    PINNED,
    TIME_TRAVEL,
    BRANCH,
    INCREMENTAL,
    INCREMENTAL_WITH_SNAPSHOT_SCHEMA
  }

  /** The server is given the names of `schema`, and Java those of `localSchema`. */
  record Source(
      Kind kind,
      String branch,
      Long start,
      Long end,
      Schema schema,
      Schema localSchema,
      Contents contents) {}

  Scan with(Filter other) {
    return new Scan(source, other, caseSensitive, statistics);
  }

  Expression expression(Schema schema) {
    return filter.toExpression(id -> spelled(schema.findColumnName(id)));
  }

  List<String> statisticsNames(Schema schema) {
    return statistics.stream().map(schema::findColumnName).toList();
  }

  private String spelled(String name) {
    return caseSensitive ? name : name.toUpperCase(Locale.ROOT);
  }
}
