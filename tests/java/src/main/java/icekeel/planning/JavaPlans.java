package icekeel.planning;

import icekeel.planning.Filter.Leaf;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;

/**
 * Java's opinion of one scan. A departure excuses only the leaves that it concerns: with those set
 * aside, Java must decide on the file as the server did.
 */
final class JavaPlans {
  private final Planners planners;
  private final Tally tally;
  private final Scan scan;
  private final Map<Integer, PartitionSpec> specs;
  private final Map<Filter, Map<String, FileScanTask>> plans = new HashMap<>();

  JavaPlans(Planners planners, Tally tally, Scan scan) {
    this.planners = planners;
    this.tally = tally;
    this.scan = scan;
    this.specs = planners.local().specs();
    for (Departure departure : Departure.values()) {
      if (scan.filter().leaves().stream()
          .anyMatch(leaf -> departure.misleadsJava(leaf, specs.values()))) {
        tally.count(departure);
      }
    }
  }

  private boolean isMisled() {
    return scan.filter().leaves().stream().anyMatch(this::misleads);
  }

  /** Whether Java keeps the file with the very filter that the server got. */
  boolean agreesAsAsked(Data data) {
    return !isMisled() && plan(scan.filter()).containsKey(data.path());
  }

  /** Java's task for a file that the server keeps, or null if no departure explains the lack. */
  FileScanTask task(Data data) {
    Filter agreeing = agreeing(data, true, (departure, leaf) -> departure.keeps(leaf, data.rows()));
    return agreeing == null ? null : plan(agreeing).get(data.path());
  }

  /** Whether Java drops the file too, or a departure explains why it does not. */
  boolean drops(Data data) {
    return agreeing(
            data, false, (departure, leaf) -> departure.drops(leaf, data.file(), data.rows()))
        != null;
  }

  /** Tries no departure, then each, then all at once. */
  private Filter agreeing(Data data, boolean keep, BiPredicate<Departure, Leaf> concerns) {
    Predicate<Filter> agrees = filter -> plan(filter).containsKey(data.path()) == keep;
    Filter safe = scan.filter().fixing(this::misleads, keep);
    if (agrees.test(safe)) {
      return safe;
    }
    List<Departure> departures = List.of(Departure.values());
    for (Departure departure : departures) {
      Filter changed = safe.fixing(leaf -> concerns.test(departure, leaf), keep);
      if (agrees.test(changed)) {
        tally.count(departure);
        return changed;
      }
    }
    Filter changed =
        safe.fixing(leaf -> departures.stream().anyMatch(each -> concerns.test(each, leaf)), keep);
    return agrees.test(changed) ? changed : null;
  }

  private boolean misleads(Leaf leaf) {
    return Arrays.stream(Departure.values())
        .anyMatch(each -> each.misleadsJava(leaf, specs.values()));
  }

  private Map<String, FileScanTask> plan(Filter filter) {
    return plans.computeIfAbsent(
        filter,
        key ->
            planners.inJava(scan.with(key)).stream()
                .collect(Collectors.toMap(task -> task.file().location(), task -> task)));
  }
}
