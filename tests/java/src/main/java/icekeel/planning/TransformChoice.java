package icekeel.planning;

import icekeel.oracle.Dice;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Type;

/** Chooses transforms, for partition fields and for filters. */
final class TransformChoice {
  private TransformChoice() {}

  static Transform<?, ?> suiting(Dice dice, Type type) {
    String bucket = "bucket[" + dice.oneOf(2, 3, 16) + "]";
    String truncate = "truncate[" + dice.oneOf(1, 2, 3, 10) + "]";
    List<? extends Transform<?, ?>> suitable =
        Stream.of("identity", bucket, truncate, "year", "month", "day", "hour")
            .map(Transforms::fromString)
            .filter(transform -> transform.canTransform(type))
            .toList();
    return dice.pick(suitable);
  }

  /** Without its parameter. */
  static String name(Transform<?, ?> transform) {
    return transform.toString().replaceFirst("\\[.*", "");
  }
}
