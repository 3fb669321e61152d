package icekeel.planning;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.util.ContentFileUtil;

/** All that a reader learns of a planned file, in a form that can be compared and printed. */
final class Description {
  private Description() {}

  static Map<String, Object> of(ContentFile<?> file) {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("path", file.location());
    fields.put("content", file.content());
    fields.put("format", file.format());
    fields.put("spec", file.specId());
    fields.put("partition", partition(file.partition()));
    fields.put("records", file.recordCount());
    fields.put("size", file.fileSizeInBytes());
    fields.put("split offsets", file.splitOffsets());
    fields.put("sort order", file.sortOrderId());
    fields.put("key", Values.show(file.keyMetadata()));
    if (file instanceof DeleteFile delete) {
      fields.put("equality ids", delete.equalityFieldIds());
      fields.put("data file", ContentFileUtil.referencedDataFileLocation(delete));
      fields.put("offset", delete.contentOffset());
      fields.put("length", delete.contentSizeInBytes());
    } else {
      fields.put("first row id", file.firstRowId());
      fields.putAll(statistics(file));
    }
    return fields;
  }

  static Map<String, Object> statistics(ContentFile<?> file) {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("sizes", shown(file.columnSizes()));
    fields.put("values", shown(file.valueCounts()));
    fields.put("nulls", shown(file.nullValueCounts()));
    fields.put("nans", shown(file.nanValueCounts()));
    fields.put("lower", shown(file.lowerBounds()));
    fields.put("upper", shown(file.upperBounds()));
    return fields;
  }

  static List<String> partition(StructLike partition) {
    return IntStream.range(0, partition.size())
        .mapToObj(i -> Values.show(Values.widest(partition.get(i, Object.class))))
        .toList();
  }

  private static Map<Integer, String> shown(Map<Integer, ?> byId) {
    Map<Integer, String> shown = new TreeMap<>();
    if (byId != null) {
      byId.forEach((id, value) -> shown.put(id, Values.show(value)));
    }
    return shown;
  }
}
