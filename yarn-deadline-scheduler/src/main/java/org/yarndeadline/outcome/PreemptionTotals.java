package org.yarndeadline.outcome;

/**
 * Totals over containers that ended with the exit status PREEMPTED.
 *
 * @param memorySeconds the sum of each container's memory in MB times its run time in seconds
 */
public record PreemptionTotals(long containerCount, long memorySeconds) {
  public static final PreemptionTotals NONE = new PreemptionTotals(0, 0);

  public PreemptionTotals plus(PreemptionTotals other) {
    return new PreemptionTotals(
        containerCount + other.containerCount, memorySeconds + other.memorySeconds);
  }
}
