package org.yarndeadline.model;

import java.util.Arrays;
import java.util.function.LongBinaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * An amount of each resource type that the configured calculator counts: memory in MB first, then
 * any others. Under the default calculator that is memory alone.
 */
public final class Resources {
  private static final long[] NO_OTHER_AMOUNTS = {};

  /** Stored outside the array, so that a memory-only amount is one small object. */
  private final long memoryMb;

  private final long[] otherAmounts;

  private Resources(long memoryMb, long[] otherAmounts) {
    this.memoryMb = memoryMb;
    this.otherAmounts = otherAmounts;
  }

  public static Resources of(long memoryMb) {
    return new Resources(memoryMb, NO_OTHER_AMOUNTS);
  }

  /** Takes ownership of {@code otherAmounts}: the caller must not modify the array. */
  public static Resources of(long memoryMb, long... otherAmounts) {
    return new Resources(memoryMb, otherAmounts);
  }

  public long memoryMb() {
    return memoryMb;
  }

  public long amountOf(int typeIndex) {
    return typeIndex == 0 ? memoryMb : otherAmounts[typeIndex - 1];
  }

  public int types() {
    return 1 + otherAmounts.length;
  }

  /** Returns a zero amount with the same resource types. */
  public Resources none() {
    return times(0);
  }

  public Resources plus(Resources other) {
    return combine(other, Long::sum);
  }

  /** Subtracts {@code other}, clamping each type at zero. */
  public Resources minus(Resources other) {
    return combine(other, (left, right) -> Math.max(0, left - right));
  }

  /** Rounds down. */
  public Resources times(double factor) {
    return combine(this, (amount, unused) -> (long) (amount * factor));
  }

  /** Multiplies by {@code factor} and rounds up, ignoring floating-point error above an integer. */
  public Resources timesRoundedUp(double factor) {
    return combine(this, (amount, unused) -> (long) Math.ceil(amount * factor - 1e-3));
  }

  /** Rounds up. */
  public Resources dividedBy(double divisor) {
    return combine(this, (amount, unused) -> (long) Math.ceil(amount / divisor));
  }

  /** The smaller amount of each type. */
  public Resources cappedAt(Resources other) {
    return combine(other, Math::min);
  }

  public Resources roundedDownTo(Resources step) {
    return combine(step, (amount, unit) -> amount - amount % Math.max(1, unit));
  }

  public Resources roundedUpTo(Resources step) {
    return combine(step, (amount, unit) -> amount + Math.floorMod(-amount, Math.max(1, unit)));
  }

  public boolean fitsIn(Resources available) {
    for (int typeIndex = 0; typeIndex < otherAmounts.length; typeIndex++) {
      if (otherAmounts[typeIndex] > available.otherAmounts[typeIndex]) {
        return false;
      }
    }
    return memoryMb <= available.memoryMb;
  }

  /**
   * Returns how many times this amount fits in {@code available}, up to {@link Integer#MAX_VALUE}.
   */
  public int countIn(Resources available) {
    long count = Integer.MAX_VALUE;
    for (int typeIndex = 0; typeIndex < types(); typeIndex++) {
      if (amountOf(typeIndex) > 0) {
        count = Math.min(count, available.amountOf(typeIndex) / amountOf(typeIndex));
      }
    }
    return (int) Math.max(0, count);
  }

  public boolean isNone() {
    for (long amount : otherAmounts) {
      if (amount > 0) {
        return false;
      }
    }
    return memoryMb <= 0;
  }

  /**
   * Returns the dominant share: the largest fraction of any type that is nonzero in {@code total}.
   */
  public double shareOf(Resources total) {
    double share = 0;
    for (int typeIndex = 0; typeIndex < types(); typeIndex++) {
      if (total.amountOf(typeIndex) > 0) {
        share = Math.max(share, (double) amountOf(typeIndex) / total.amountOf(typeIndex));
      }
    }
    return share;
  }

  /** Returns a scalar size: the memory that has the same dominant share of {@code cluster}. */
  public double weightMb(Resources cluster) {
    return otherAmounts.length == 0 ? (double) memoryMb : shareOf(cluster) * cluster.memoryMb;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Resources that
        && memoryMb == that.memoryMb
        && Arrays.equals(otherAmounts, that.otherAmounts);
  }

  @Override
  public int hashCode() {
    return 31 * Arrays.hashCode(otherAmounts) + Long.hashCode(memoryMb);
  }

  @Override
  public String toString() {
    return IntStream.range(0, types()).mapToObj(this::amountOf).toList().toString();
  }

  private Resources combine(Resources other, LongBinaryOperator operator) {
    long[] combinedAmounts =
        otherAmounts.length == 0 ? NO_OTHER_AMOUNTS : new long[otherAmounts.length];
    for (int typeIndex = 0; typeIndex < combinedAmounts.length; typeIndex++) {
      combinedAmounts[typeIndex] =
          operator.applyAsLong(otherAmounts[typeIndex], other.otherAmounts[typeIndex]);
    }
    return new Resources(operator.applyAsLong(memoryMb, other.memoryMb), combinedAmounts);
  }
}
