package org.yarndeadline.preschedule.order;

import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.yarndeadline.model.Resources;

/**
 * Finds the largest subset of demands that fits a capacity. With one resource type, smallest first
 * is exact. With more, a bounded search improves on that, and is exact for up to 14 demands.
 */
final class MaximumSet {
  /** Two to the 14th: about a millisecond. */
  private static final int MAX_STEPS = 1 << 14;

  private final List<Resources> demands;
  private final int[] smallestFirst;
  private final BitSet selected = new BitSet();
  private BitSet best = new BitSet();
  private int remainingSteps = MAX_STEPS;

  private MaximumSet(List<Resources> demands, Resources capacity) {
    this.demands = demands;
    smallestFirst =
        IntStream.range(0, demands.size())
            .boxed()
            .filter(index -> demands.get(index).fitsIn(capacity))
            .sorted(Comparator.comparingDouble(index -> demands.get(index).shareOf(capacity)))
            .mapToInt(Integer::intValue)
            .toArray();
  }

  /**
   * Returns the indexes of the selected {@code demands}. Of equal demands, the earlier is
   * preferred.
   */
  static BitSet of(List<Resources> demands, Resources capacity) {
    MaximumSet set = new MaximumSet(demands, capacity);
    set.selectSmallestFirst(capacity);
    if (capacity.types() > 1) {
      set.searchSubsets(0, capacity);
    }
    return set.best;
  }

  private void selectSmallestFirst(Resources capacity) {
    Resources remaining = capacity;
    for (int index : smallestFirst) {
      if (demands.get(index).fitsIn(remaining)) {
        best.set(index);
        remaining = remaining.minus(demands.get(index));
      }
    }
  }

  private void searchSubsets(int fromIndex, Resources remaining) {
    int count = selected.cardinality();
    if (count > best.cardinality()) {
      best = (BitSet) selected.clone();
    }
    for (int nextIndex = fromIndex;
        count + smallestFirst.length - nextIndex > best.cardinality() && remainingSteps > 0;
        nextIndex++) {
      // Deep in a long list a step costs more, which also bounds the recursion.
      remainingSteps -= 1 + count / Long.SIZE * Long.SIZE;
      int index = smallestFirst[nextIndex];
      if (demands.get(index).fitsIn(remaining)) {
        selected.set(index);
        searchSubsets(nextIndex + 1, remaining.minus(demands.get(index)));
        selected.clear(index);
      }
    }
  }
}
