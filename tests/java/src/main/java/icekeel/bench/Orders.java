package icekeel.bench;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/**
 * A table of 100,000 files with statistics on 20 columns, partitioned by day and shop. Each of 200
 * days has added one manifest. Order numbers grow with time. The data files do not exist.
 */
final class Orders {
  static final TableIdentifier NAME = TableIdentifier.of("bench", "orders");

  private static final int DAYS = 200;
  private static final int SHOPS = 50;
  private static final int FILES_OF_A_SHOP = 10;
  private static final int FIRST_DAY = 20_000;
  private static final long DAY = 86_400_000_000L;
  private static final long SLICE = DAY / FILES_OF_A_SHOP;
  private static final long ORDERS_OF_A_SLICE = 10_000_000;
  private static final long ROWS = ORDERS_OF_A_SLICE / SHOPS;
  private static final int ORDER = 1;
  private static final int TIME = 2;
  private static final int SHOP = 3;

  private static final Expression ONE_DAY =
      Expressions.and(
          Expressions.greaterThanOrEqual("placed_at", (FIRST_DAY + 120) * DAY),
          Expressions.lessThan("placed_at", (FIRST_DAY + 121) * DAY));
  private static final Expression ONE_SHOP = Expressions.equal("shop", 7);
  static final Map<String, Expression> FILTERS =
      Map.of(
          "order",
          Expressions.equal("order_id", 1234 * ORDERS_OF_A_SLICE + 5),
          "shop",
          ONE_SHOP,
          "day",
          ONE_DAY,
          "day and shop",
          Expressions.and(ONE_DAY, ONE_SHOP));

  private final Random random = new Random(1);
  private final Table table;

  private Orders(Table table) {
    this.table = table;
  }

  static void create(RESTCatalog catalog) {
    Schema schema = schema();
    PartitionSpec spec = PartitionSpec.builderFor(schema).day("placed_at").identity("shop").build();
    catalog.createNamespace(NAME.namespace());
    Orders orders = new Orders(catalog.createTable(NAME, schema, spec));
    for (int day = 0; day < DAYS; day++) {
      orders.append(day);
    }
  }

  private static Schema schema() {
    List<NestedField> fields = new ArrayList<>();
    fields.add(NestedField.required(ORDER, "order_id", Types.LongType.get()));
    fields.add(NestedField.required(TIME, "placed_at", Types.TimestampType.withZone()));
    fields.add(NestedField.required(SHOP, "shop", Types.IntegerType.get()));
    List<String> types = List.of("string", "long", "double", "string", "decimal(12,2)", "int");
    for (int id = SHOP + 1; id <= 20; id++) {
      Type type = Types.fromPrimitiveString(types.get(id % types.size()));
      fields.add(NestedField.optional(id, "detail_" + id, type));
    }
    return new Schema(fields);
  }

  private void append(int day) {
    AppendFiles append = table.newFastAppend();
    for (int shop = 0; shop < SHOPS; shop++) {
      for (int slice = 0; slice < FILES_OF_A_SHOP; slice++) {
        append.appendFile(file(day, shop, day * FILES_OF_A_SHOP + slice));
      }
    }
    append.commit();
  }

  private DataFile file(int day, int shop, long slice) {
    PartitionData partition = new PartitionData(table.spec().partitionType());
    partition.set(0, FIRST_DAY + day);
    partition.set(1, shop);
    String name = new UUID(random.nextLong(), random.nextLong()) + ".parquet";
    return DataFiles.builder(table.spec())
        .withPath(table.locationProvider().newDataLocation(table.spec(), partition, name))
        .withPartition(partition)
        .withFileSizeInBytes(random.nextLong(20 << 20, 30 << 20))
        .withSplitOffsets(List.of(4L))
        .withMetrics(metrics(shop, slice))
        .build();
  }

  private Metrics metrics(int shop, long slice) {
    Map<Integer, Long> sizes = new HashMap<>();
    Map<Integer, Long> values = new HashMap<>();
    Map<Integer, Long> nulls = new HashMap<>();
    Map<Integer, Long> nans = new HashMap<>();
    Map<Integer, ByteBuffer> lower = new HashMap<>();
    Map<Integer, ByteBuffer> upper = new HashMap<>();
    for (NestedField field : table.schema().columns()) {
      int id = field.fieldId();
      sizes.put(id, random.nextLong(1 << 20));
      values.put(id, ROWS);
      nulls.put(id, field.isRequired() ? 0 : random.nextLong(100));
      if (field.type().typeId() == Type.TypeID.DOUBLE) {
        nans.put(id, 0L);
      }
      lower.put(id, Conversions.toByteBuffer(field.type(), bound(field, shop, slice, 0)));
      upper.put(id, Conversions.toByteBuffer(field.type(), bound(field, shop, slice, 1)));
    }
    return new Metrics(ROWS, sizes, values, nulls, nans, lower, upper);
  }

  /** `end` is 0 for the lower bound and 1 for the upper. */
  private Object bound(NestedField field, int shop, long slice, int end) {
    return switch (field.fieldId()) {
      case ORDER -> (slice + end) * ORDERS_OF_A_SLICE - end;
      case TIME -> FIRST_DAY * DAY + (slice + end) * SLICE - end;
      case SHOP -> shop;
      default -> detail(field.type(), end * 900_000 + random.nextInt(1000));
    };
  }

  private static Object detail(Type type, int number) {
    return switch (type.typeId()) {
      case STRING -> "item-%08d".formatted(number);
      case LONG -> (long) number;
      case DOUBLE -> number / 7.0;
      case DECIMAL -> BigDecimal.valueOf(number, 2);
      default -> number;
    };
  }
}
