package org.yarndeadline.preschedule.order;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.yarndeadline.model.Resources;

class MaximumSetTest {
  @Test
  void agreesWithBruteForce() {
    Random random = new Random(1);
    for (int trial = 0; trial < 600; trial++) {
      int typeCount = 1 + trial % 3;
      Resources capacity =
          Resources.of(random.nextLong(60), random.longs(typeCount - 1, 0, 60).toArray());
      List<Resources> demands =
          Stream.generate(() ->
                  Resources.of(random.nextLong(20), random.longs(typeCount - 1, 0, 20).toArray()))
              .limit(random.nextInt(trial < 30 ? 15 : 11))
              .toList();
      int expectedCount = 0;
      for (long subset = 0; subset < 1 << demands.size(); subset++) {
        if (fitsCapacity(BitSet.valueOf(new long[] {subset}), demands, capacity)) {
          expectedCount = Math.max(expectedCount, Long.bitCount(subset));
        }
      }
      BitSet selected = MaximumSet.of(demands, capacity);
      assertThat(fitsCapacity(selected, demands, capacity)).isTrue();
      assertThat(selected.cardinality()).as("%s in %s", demands, capacity).isEqualTo(expectedCount);
    }
  }

  @Test
  void terminatesOnLargeInput() {
    List<Resources> demands = Collections.nCopies(20_000, Resources.of(2, 1));
    assertThat(MaximumSet.of(demands, Resources.of(30_000, 30_000)).cardinality())
        .isEqualTo(15_000);
  }

  private static boolean fitsCapacity(BitSet set, List<Resources> demands, Resources capacity) {
    return set.stream()
        .mapToObj(demands::get)
        .reduce(capacity.none(), Resources::plus)
        .fitsIn(capacity);
  }
}
