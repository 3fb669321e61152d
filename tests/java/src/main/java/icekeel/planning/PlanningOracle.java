package icekeel.planning;

import icekeel.oracle.Dice;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.ExpressionParser;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.rest.RESTClient;
import org.apache.iceberg.rest.auth.AuthSession;
import org.apache.iceberg.types.Type;

/**
 * Has a daemon and Java plan random scans of random tables. Prints each disagreement to standard
 * error and a tally to standard output.
 *
 * <p>Arguments: the URIs of two daemons of one catalog; the first seed; the number of seeds.
 */
public final class PlanningOracle {
  private static final Namespace NAMESPACE = Namespace.of("planning");
  private static final int SCANS_OF_A_TABLE = 40;

  private final Tally tally = new Tally();
  private final RESTClient client;
  private final RESTCatalog local;
  private final RESTCatalog remote;
  private int failures;

  private PlanningOracle(String uri, String otherUri) {
    Supplier<RESTClient> split = () -> Catalogs.redeemingAt(otherUri, Catalogs.client(uri));
    local = Catalogs.open(uri, "client");
    remote = Catalogs.open(uri, "server", split);
    client = split.get().withAuthSession(AuthSession.EMPTY);
  }

  public static void main(String[] arguments) {
    // With its pool, Java sleeps while it waits for manifests.
    System.setProperty("iceberg.scan.plan-in-worker-pool", "false");
    PlanningOracle oracle = new PlanningOracle(arguments[0], arguments[1]);
    oracle.local.createNamespace(NAMESPACE);
    long first = Long.parseLong(arguments[2]);
    for (long seed = first; seed < first + Integer.parseInt(arguments[3]); seed++) {
      try {
        oracle.play(seed);
      } catch (RuntimeException e) {
        oracle.fail("seed " + seed + ": the table could not be built", e);
      }
    }
    System.out.println(oracle.tally.toJson());
    System.exit(oracle.failures == 0 ? 0 : 1);
  }

  private void play(long seed) {
    Dice dice = new Dice(seed);
    TableIdentifier name = TableIdentifier.of(NAMESPACE, "seed" + seed);
    Columns columns = new Columns(dice);
    Table table = create(dice, name, columns, Columns.firstType(seed));
    History history = grow(seed, dice, columns, table);
    Planners planners = new Planners(name, table, remote.loadTable(name), client);
    Scans scans = new Scans(dice, table, history);
    for (int i = 0; i < SCANS_OF_A_TABLE; i++) {
      compare(seed, planners, scans.next());
    }
  }

  private History grow(long seed, Dice dice, Columns columns, Table table) {
    Evolution evolution = new Evolution(dice, columns, table, tally);
    History history = new History(dice, table, tally);
    evolution.chooseCodec();
    for (int fields = dice.oneOf(0, 1, 1, 2, 2, 3); fields > 0; fields--) {
      evolution.addPartitionField();
    }
    // Appends on both sides of an upgrade would be too rare by chance.
    if (seed % 8 == 0) {
      history.fastAppend();
      history.fastAppend();
      evolution.upgrade();
      history.fastAppend();
    }
    for (int steps = dice.between(6, 20); steps > 0; steps--) {
      if (dice.percent(42)) {
        evolution.step();
      } else {
        history.step();
      }
    }
    if (dice.percent(15) || seed % 16 == 4) {
      evolution.dropSource();
    }
    return history;
  }

  private Table create(Dice dice, TableIdentifier name, Columns columns, Type first) {
    int version =
        first.typeId() == Type.TypeID.TIMESTAMP_NANO ? 3 : dice.oneOf(1, 1, 2, 2, 2, 3, 3);
    tally.count("version " + version);
    Map<String, String> properties =
        Map.of(
            "format-version", String.valueOf(version),
            "commit.manifest.min-count-to-merge", dice.oneOf("2", "2", "100"));
    return local.createTable(
        name, columns.schema(version, first), PartitionSpec.unpartitioned(), properties);
  }

  private void compare(long seed, Planners planners, Scan scan) {
    try {
      List<String> faults = new Comparison(planners, tally, scan).run();
      if (!faults.isEmpty()) {
        fail(describe(seed, planners.local(), scan) + "\n  " + String.join("\n  ", faults), null);
      }
    } catch (RuntimeException e) {
      fail(describe(seed, planners.local(), scan), e);
    }
  }

  private static String describe(long seed, Table table, Scan scan) {
    Scan.Source source = scan.source();
    return "seed %d: %s scan with the filter %s%n  %s%n  specs %s"
        .formatted(
            seed,
            source.kind(),
            ExpressionParser.toJson(scan.expression(source.schema())),
            source.schema().asStruct(),
            table.specs().toString().replaceAll("\\s+", " "));
  }

  private void fail(String message, RuntimeException cause) {
    failures++;
    System.err.println(message);
    if (cause != null) {
      cause.printStackTrace();
    }
    System.err.println();
  }
}
