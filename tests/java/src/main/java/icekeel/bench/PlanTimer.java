package icekeel.bench;

import com.fasterxml.jackson.databind.JsonNode;
import icekeel.planning.Catalogs;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.util.JsonUtil;

/**
 * Times plans for tests/bench/planning.py, as a shell of tests/support/engines. A statement is
 * ["create", URI] or ["plan", URI, mode, filter].
 */
public final class PlanTimer {
  /** Kept as an engine keeps them, so Java reads the manifest list only once. */
  private final Map<List<String>, Table> tables = new HashMap<>();

  private PlanTimer() {}

  public static void main(String[] arguments) throws IOException {
    PlanTimer timer = new PlanTimer();
    BufferedReader input =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      List<?> row = timer.run(JsonUtil.mapper().readTree(line));
      System.out.println(JsonUtil.mapper().writeValueAsString(Map.of("rows", List.of(row))));
    }
  }

  private List<?> run(JsonNode statement) throws IOException {
    String uri = statement.get(1).asText();
    if (statement.get(0).asText().equals("create")) {
      Orders.create(Catalogs.open(uri, "client"));
      return List.of();
    }
    String mode = statement.get(2).asText();
    Table table =
        tables.computeIfAbsent(
            List.of(uri, mode), key -> Catalogs.open(uri, mode).loadTable(Orders.NAME));
    return plan(table, Orders.FILTERS.get(statement.get(3).asText()));
  }

  /** Returns the milliseconds, the number of files, and a hash of their paths. */
  private static List<?> plan(Table table, Expression filter) throws IOException {
    List<String> paths = new ArrayList<>();
    long began = System.nanoTime();
    try (CloseableIterable<FileScanTask> tasks = table.newScan().filter(filter).planFiles()) {
      tasks.forEach(task -> paths.add(task.file().location()));
    }
    double milliseconds = (System.nanoTime() - began) / 1e6;
    paths.sort(null);
    return List.of(milliseconds, paths.size(), paths.hashCode());
  }
}
