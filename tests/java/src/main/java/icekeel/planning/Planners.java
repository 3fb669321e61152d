package icekeel.planning;

import icekeel.planning.Scan.Source;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.rest.ErrorHandlers;
import org.apache.iceberg.rest.ParserContext;
import org.apache.iceberg.rest.RESTClient;
import org.apache.iceberg.rest.RESTRequest;
import org.apache.iceberg.rest.ResourcePaths;
import org.apache.iceberg.rest.requests.FetchScanTasksRequest;
import org.apache.iceberg.rest.requests.PlanTableScanRequest;
import org.apache.iceberg.rest.responses.BaseScanTaskResponse;
import org.apache.iceberg.rest.responses.FetchScanTasksResponse;
import org.apache.iceberg.rest.responses.PlanTableScanResponse;

/** Plans a scan of one table in Java or on the server. */
record Planners(TableIdentifier name, Table local, Table remote, RESTClient client) {
  private static final ResourcePaths PATHS = ResourcePaths.forCatalogProperties(Map.of());

  List<FileScanTask> inJava(Scan scan) {
    Source source = scan.source();
    if (source.start() == null) {
      return plan(start(local, source), scan, source.localSchema());
    }
    return plan(
        local
            .newIncrementalAppendScan()
            .fromSnapshotExclusive(source.start())
            .toSnapshot(source.end()),
        scan,
        source.localSchema());
  }

  List<FileScanTask> onServer(Scan scan) {
    Source source = scan.source();
    return source.start() == null
        ? plan(start(remote, source), scan, source.schema())
        : incrementalOnServer(scan);
  }

  private static TableScan start(Table table, Source source) {
    return switch (source.kind()) {
      case BRANCH -> table.newScan().useRef(source.branch());
      case PINNED -> table.newScan().useSnapshot(source.end()).project(table.schema());
      case TIME_TRAVEL -> table.newScan().useSnapshot(source.end());
      default -> table.newScan();
    };
  }

  private static <S extends org.apache.iceberg.Scan<S, FileScanTask, ?>> List<FileScanTask> plan(
      S start, Scan scan, Schema names) {
    S refined = start.caseSensitive(scan.caseSensitive()).filter(scan.expression(names));
    if (!scan.statistics().isEmpty()) {
      refined = refined.includeColumnStats(scan.statisticsNames(refined.schema()));
    }
    return tasksOf(refined);
  }

  static List<FileScanTask> tasksOf(org.apache.iceberg.Scan<?, FileScanTask, ?> scan) {
    try (CloseableIterable<FileScanTask> planned = scan.planFiles()) {
      List<FileScanTask> tasks = new ArrayList<>();
      planned.forEach(tasks::add);
      return tasks;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Java's tables plan these themselves in any mode, so this uses its messages directly. */
  private List<FileScanTask> incrementalOnServer(Scan scan) {
    Source source = scan.source();
    PlanTableScanRequest request =
        PlanTableScanRequest.builder()
            .withStartSnapshotId(source.start())
            .withEndSnapshotId(source.end())
            .withUseSnapshotSchema(source.kind() == Scan.Kind.INCREMENTAL_WITH_SNAPSHOT_SCHEMA)
            .withFilter(scan.expression(source.schema()))
            .withCaseSensitive(scan.caseSensitive())
            .withStatsFields(scan.statisticsNames(source.schema()))
            .build();
    Queue<BaseScanTaskResponse> pages = new ArrayDeque<>();
    pages.add(post(PATHS.planTableScan(name), request, PlanTableScanResponse.class, scan));
    List<FileScanTask> tasks = new ArrayList<>();
    while (!pages.isEmpty()) {
      BaseScanTaskResponse page = pages.remove();
      tasks.addAll(orEmpty(page.fileScanTasks()));
      for (String token : orEmpty(page.planTasks())) {
        RESTRequest fetch = new FetchScanTasksRequest(token);
        pages.add(post(PATHS.fetchScanTasks(name), fetch, FetchScanTasksResponse.class, scan));
      }
    }
    return tasks;
  }

  private <T extends BaseScanTaskResponse> T post(
      String path, RESTRequest body, Class<T> answer, Scan scan) {
    ParserContext context =
        ParserContext.builder()
            .add("specsById", remote.specs())
            .add("caseSensitive", scan.caseSensitive())
            .build();
    return client.post(
        path, body, answer, Map.of(), ErrorHandlers.defaultErrorHandler(), headers -> {}, context);
  }

  private static <T> List<T> orEmpty(List<T> list) {
    return list == null ? List.of() : list;
  }
}
