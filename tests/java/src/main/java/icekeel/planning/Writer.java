package icekeel.planning;

import icekeel.oracle.Dice;
import icekeel.planning.Delete.Kind;
import icekeel.planning.Delete.Position;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** Describes data and delete files as a writer would, without writing them. */
final class Writer {
  private final Dice dice;
  private final Table table;
  private int written;

  Writer(Dice dice, Table table) {
    this.dice = dice;
    this.table = table;
  }

  /** Whether the columns of a spec still exist. */
  boolean canUse(int specId) {
    return table.specs().get(specId).fields().stream()
        .allMatch(field -> table.schema().findField(field.sourceId()) != null);
  }

  PartitionSpec anySpec() {
    return dice.pick(table.specs().values().stream().filter(s -> canUse(s.specId())).toList());
  }

  /** A few similar rows, in a file for each of their partitions. */
  List<Data> data(Row like) {
    Row first = like.varied(dice, table.schema(), 60);
    return data(dice.several(1, 4, () -> first.varied(dice, table.schema(), 75)));
  }

  List<Data> data(List<Row> rows) {
    PartitionSpec spec = dice.percent(85) ? table.spec() : anySpec();
    Map<Place, List<Row>> groups = new LinkedHashMap<>();
    for (Row row : rows) {
      groups.computeIfAbsent(place(spec, row), place -> new ArrayList<>()).add(row);
    }
    return groups.entrySet().stream().map(group -> data(group.getKey(), group.getValue())).toList();
  }

  /** Deletes a row of `target`, and perhaps rows of others in its partition. */
  Delete positions(Data target, List<Data> live) {
    Set<Position> positions =
        live.stream()
            .filter(
                each -> each == target || each.place().isSameAs(target.place()) && dice.percent(50))
            .map(this::position)
            .collect(Collectors.toSet());
    List<String> paths = positions.stream().map(Position::path).sorted().toList();
    boolean named = paths.size() == 1 && dice.percent(35);
    boolean bounded = dice.percent(55);
    FileMetadata.Builder builder =
        deleteFile(target.place()).ofPositionDeletes().withRecordCount(positions.size());
    if (named) {
      builder.withReferencedDataFile(target.path());
    }
    if (bounded) {
      builder.withMetrics(pathBounds(paths));
    }
    Kind kind =
        named || bounded && paths.size() == 1 ? Kind.FILE_POSITIONS : Kind.PARTITION_POSITIONS;
    return new Delete(kind, builder.build(), target.place(), positions, List.of(), null, 0);
  }

  /** Vectors in one Puffin file. Each also holds the positions that were deleted before. */
  List<Delete> vectors(List<Data> targets, Contents before) {
    String path = path("puffin");
    List<Delete> vectors = new ArrayList<>();
    for (Data target : targets) {
      Set<Position> positions =
          before.deletesOf(target).stream()
              .flatMap(delete -> delete.positions().stream())
              .filter(position -> position.path().equals(target.path()))
              .collect(Collectors.toSet());
      positions.add(position(target));
      FileMetadata.Builder builder =
          builder(target.place())
              .ofPositionDeletes()
              .withPath(path)
              .withRecordCount(positions.size())
              .withReferencedDataFile(target.path())
              .withContentOffset(4 + 100L * vectors.size())
              .withContentSizeInBytes(dice.between(40, 99));
      vectors.add(
          new Delete(Kind.VECTOR, builder.build(), target.place(), positions, List.of(), null, 0));
    }
    return vectors;
  }

  /** Deletes by a key that `like` may have. Some writers store the whole row beside the key. */
  Delete equality(PartitionSpec spec, Row like) {
    Schema schema = table.schema();
    List<NestedField> columns = Columns.of(schema, Values::isOrdered);
    List<Integer> ids =
        dice.several(1, 2, () -> dice.pick(columns).fieldId()).stream().distinct().toList();
    List<Row> rows = dice.several(1, 2, () -> like.varied(dice, schema, 90));
    Place place = place(spec, rows.get(0));
    boolean whole = dice.percent(20);
    List<Row> keys =
        rows.stream()
            .filter(row -> place(spec, row).isSameAs(place))
            .map(row -> whole ? row : row.only(ids))
            .toList();
    FileMetadata.Builder builder =
        deleteFile(place)
            .ofEqualityDeletes(ids.stream().mapToInt(id -> id).toArray())
            .withMetrics(Statistics.of(dice, schema, keys));
    Kind kind = spec.isUnpartitioned() ? Kind.GLOBAL_EQUALITY : Kind.PARTITION_EQUALITY;
    return new Delete(kind, builder.build(), place, Set.of(), keys, schema, 0);
  }

  private Data data(Place place, List<Row> rows) {
    PartitionSpec spec = table.specs().get(place.specId());
    DataFiles.Builder builder =
        DataFiles.builder(spec)
            .withPath(path(dice.oneOf("parquet", "parquet", "orc", "avro")))
            .withFileSizeInBytes(size())
            .withMetrics(Statistics.of(dice, table.schema(), rows))
            .withSplitOffsets(dice.maybe(60, List.of(4L, (long) dice.between(5, 999))))
            .withEncryptionKeyMetadata(dice.maybe(10, ByteBuffer.wrap(new byte[] {0, -1, 7})))
            .withSortOrderId(dice.pick(table.sortOrders().keySet()));
    if (spec.isPartitioned()) {
      builder.withPartition(place.toPartition(spec));
    }
    return new Data(builder.build(), place, rows, TableUtil.formatVersion(table), 0);
  }

  private FileMetadata.Builder deleteFile(Place place) {
    return builder(place)
        .withPath(path(dice.oneOf(FileFormat.PARQUET, FileFormat.AVRO).name().toLowerCase()))
        .withSplitOffsets(dice.maybe(30, List.of(4L)));
  }

  private FileMetadata.Builder builder(Place place) {
    PartitionSpec spec = table.specs().get(place.specId());
    FileMetadata.Builder builder = FileMetadata.deleteFileBuilder(spec).withFileSizeInBytes(size());
    return spec.isPartitioned() ? builder.withPartition(place.toPartition(spec)) : builder;
  }

  private static Metrics pathBounds(List<String> sorted) {
    Map<Integer, ByteBuffer> lower = pathBound(sorted.get(0));
    Map<Integer, ByteBuffer> upper = pathBound(sorted.get(sorted.size() - 1));
    return new Metrics((long) sorted.size(), null, null, null, null, lower, upper);
  }

  private static Map<Integer, ByteBuffer> pathBound(String path) {
    int id = MetadataColumns.DELETE_FILE_PATH.fieldId();
    return Map.of(id, Conversions.toByteBuffer(Types.StringType.get(), path));
  }

  private Place place(PartitionSpec spec, Row row) {
    return new Place(spec.specId(), row.partition(table.schema(), spec));
  }

  private Position position(Data data) {
    return new Position(data.path(), dice.between(0, data.rows().size() - 1));
  }

  private long size() {
    return dice.oneOf(1L, 1L, 1L << 24) * dice.between(1000, 9999);
  }

  private String path(String ending) {
    return "/" + dice.oneOf("data", "data", "k=é \"x\"") + "/" + ++written + "." + ending;
  }
}
