package icekeel.planning;

import java.util.Map;
import java.util.TreeMap;
import org.apache.iceberg.util.JsonUtil;

/** Counts the kinds of case that arose, to show that the run had substance. */
final class Tally {
  private final Map<String, Integer> cases = new TreeMap<>();
  private final Map<String, Integer> departures = new TreeMap<>();

  Tally() {
    for (Departure departure : Departure.values()) {
      departures.put(departure.label(), 0);
    }
  }

  void count(String kind) {
    cases.merge(kind, 1, Integer::sum);
  }

  void count(Departure departure) {
    departures.merge(departure.label(), 1, Integer::sum);
  }

  String toJson() {
    return JsonUtil.mapper()
        .valueToTree(Map.of("cases", cases, "departures", departures))
        .toString();
  }
}
