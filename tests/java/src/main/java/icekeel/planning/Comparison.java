package icekeel.planning;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Binder;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.types.Type.TypeID;

/** Judges the server's plan of one scan by the model's rows and by Java's plan. */
final class Comparison {
  private final Planners planners;
  private final Tally tally;
  private final Scan scan;
  private final Schema schema;
  private final Expression bound;
  private final JavaPlans java;
  private final Obstacles obstacles;
  private final List<String> faults = new ArrayList<>();

  Comparison(Planners planners, Tally tally, Scan scan) {
    this.planners = planners;
    this.tally = tally;
    this.scan = scan;
    this.schema = scan.source().schema();
    this.bound = Binder.bind(schema.asStruct(), scan.expression(schema), scan.caseSensitive());
    this.java = new JavaPlans(planners, tally, scan);
    this.obstacles = new Obstacles(planners.local(), scan);
  }

  /** Returns the disagreements. */
  List<String> run() {
    Map<String, FileScanTask> server;
    try {
      server = byName(planners.onServer(scan), task -> task.file().location());
    } catch (RuntimeException e) {
      Departure obstacle = obstacles.ofPlan(e);
      if (obstacle == null) {
        throw e;
      }
      tally.count(obstacle);
      return List.of();
    }
    Coverage coverage = new Coverage(tally, planners.local(), scan);
    coverage.planned(server.size());
    for (Data data : scan.source().contents().data()) {
      FileScanTask task = server.remove(data.path());
      if (task == null) {
        coverage.dropped(data);
        judgeDropped(data);
      } else {
        coverage.kept(data, task);
        judgeKept(data, task);
      }
    }
    server.keySet().forEach(path -> faults.add("the server plans " + path + ", which is not live"));
    return faults;
  }

  private void judgeDropped(Data data) {
    if (matchingRows(data).findAny().isPresent()) {
      fault("a file with a matching row is missing", data);
    } else if (!java.drops(data)) {
      fault("the server drops a file that Java keeps", data);
    }
  }

  private void judgeKept(Data data, FileScanTask ours) {
    checkDeletes(data, ours);
    checkResidual(data, ours);
    FileScanTask javas = java.task(data);
    if (javas == null) {
      excuse(obstacles.ofExtraFile(), "the server keeps a file that Java drops", data);
      return;
    }
    Map<String, Object> expected = expectedOf(javas.file());
    if (scan.source().start() != null && data.version() < 3 && javas.file().firstRowId() != null) {
      tally.count(Departure.ROW_ID_AFTER_UPGRADE);
      expected.put("first row id", null);
    }
    expectEqual(Description.of(ours.file()), expected, data);
    compareDeletes(data, ours, javas);
  }

  private void compareDeletes(Data data, FileScanTask ours, FileScanTask javas) {
    // Java also prunes delete files by the filter, so a changed one may give it others.
    boolean exact = java.agreesAsAsked(data);
    Map<String, DeleteFile> own = byName(ours.deletes(), Delete::name);
    for (DeleteFile delete : javas.deletes()) {
      DeleteFile same = own.remove(Delete.name(delete));
      if (same != null) {
        expectEqual(Description.of(same), expectedOf(delete), data);
      } else if (exact) {
        excuse(
            Departure.ofLacking(find(delete), data, scan.filter()),
            "the server lacks " + find(delete),
            data);
      }
    }
    if (exact && !own.isEmpty()) {
      tally.count(Departure.MORE_DELETES);
    }
  }

  /** Java's description, less the partition values whose type its client no longer knows. */
  private Map<String, Object> expectedOf(ContentFile<?> file) {
    List<String> partition = new ArrayList<>(Description.partition(file.partition()));
    PartitionSpec spec = planners.local().specs().get(file.specId());
    for (int i = 0; i < partition.size(); i++) {
      boolean untyped = spec.partitionType().fields().get(i).type().typeId() == TypeID.UNKNOWN;
      if (untyped && schema.findField(spec.fields().get(i).sourceId()) == null) {
        partition.set(i, Values.show(null));
        tally.count(Departure.DROPPED_SOURCE);
      }
    }
    Map<String, Object> fields = Description.of(file);
    fields.put("partition", partition);
    return fields;
  }

  private Delete find(DeleteFile file) {
    return scan.source().contents().deletes().stream()
        .filter(delete -> Delete.name(delete.file()).equals(Delete.name(file)))
        .findFirst()
        .orElseThrow(() -> new IllegalStateException(Delete.name(file) + " is not live"));
  }

  /** Without a departure, it is a fault. */
  private void excuse(Departure departure, String what, Data data) {
    if (departure == null) {
      fault(what, data);
    } else {
      tally.count(departure);
    }
  }

  /** Each delete file must apply by the specification, and none that removes a match may lack. */
  private void checkDeletes(Data data, FileScanTask ours) {
    Map<String, DeleteFile> own = byName(ours.deletes(), Delete::name);
    for (Delete delete : scan.source().contents().deletesOf(data)) {
      if (own.remove(Delete.name(delete.file())) != null) {
        tally.count("attached " + delete.kind());
      } else if (matchingRows(data).anyMatch(row -> delete.removes(data, row))) {
        fault("a deleted row comes back without " + delete, data);
      } else {
        tally.count("spared " + delete.kind());
      }
    }
    own.keySet().forEach(name -> fault("the delete file " + name + " does not apply", data));
  }

  /** Spark binds it to the scan's schema, and some readers apply no other filter. */
  private void checkResidual(Data data, FileScanTask ours) {
    String javas =
        java.agreesAsAsked(data)
            ? passing(data, java.task(data), scan.source().localSchema())
            : null;
    String own = passing(data, ours, schema);
    if (javas != null && !javas.equals(own)) {
      excuse(obstacles.ofResidual(data), "the residual passes " + own + ", Java's " + javas, data);
    }
  }

  /** Which rows pass a task's residual, or why it cannot be used. */
  private String passing(Data data, FileScanTask task, Schema names) {
    try {
      Expression residual = Binder.bind(names.asStruct(), task.residual(), scan.caseSensitive());
      return data.rows().stream()
          .map(row -> Reading.JAVA.matches(residual, names, row))
          .toList()
          .toString();
    } catch (RuntimeException e) {
      return e.toString();
    }
  }

  private IntStream matchingRows(Data data) {
    return IntStream.range(0, data.rows().size())
        .filter(row -> Reading.anyMatches(bound, schema, data.rows().get(row)));
  }

  private <T> Map<String, T> byName(List<T> items, Function<T, String> name) {
    Map<String, T> named = new TreeMap<>();
    for (T item : items) {
      if (named.put(name.apply(item), item) != null) {
        faults.add(name.apply(item) + " is listed twice");
      }
    }
    return named;
  }

  private void expectEqual(Map<String, Object> ours, Map<String, Object> javas, Data data) {
    if (!ours.equals(javas)) {
      fault("the fields differ%n    server: %s%n    Java:   %s".formatted(ours, javas), data);
    }
  }

  private void fault(String what, Data data) {
    faults.add(what + "\n    " + data);
  }
}
