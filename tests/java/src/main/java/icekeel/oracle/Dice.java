package icekeel.oracle;

import java.util.Collection;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The only source of choices, so that a seed repeats a run. */
public final class Dice {
  private final Random random;

  public Dice(long seed) {
    // Neighbouring seeds give Random similar first draws.
    random = new Random(new SplittableRandom(seed).nextLong());
  }

  public boolean percent(int chance) {
    return random.nextInt(100) < chance;
  }

  public int between(int lowest, int highest) {
    return random.nextInt(lowest, highest + 1);
  }

  /** Spans all 64 bits, which a detour through floating point would not survive. */
  public long id() {
    return percent(5) ? random.nextLong() : random.nextLong(Long.MAX_VALUE);
  }

  public String uuid() {
    return new UUID(random.nextLong(), random.nextLong()).toString();
  }

  @SafeVarargs
  public final <T> T oneOf(T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  public <T> T pick(Collection<T> choices) {
    return List.copyOf(choices).get(random.nextInt(choices.size()));
  }

  /** Mostly one of {@code known}, and sometimes {@code stranger}. */
  <T> T mostly(Collection<T> known, T stranger) {
    return known.isEmpty() || percent(8) ? stranger : pick(known);
  }

  /** The value, or null. */
  public <T> T maybe(int chance, T value) {
    return percent(chance) ? value : null;
  }

  public <T> List<T> several(int fewest, int most, Supplier<T> supplier) {
    return Stream.generate(supplier).limit(between(fewest, most)).toList();
  }
}
