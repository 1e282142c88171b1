package org.yarndeadline.plan;

import org.yarndeadline.model.ResourceMix;

/**
 * The resources that are allocated to one job in one partition.
 *
 * @param mix of the part that lasting nodes provide; containers on decommissioning nodes free no
 *     capacity when they end
 * @param mb in working containers, whose end times are uniform between {@code fromMs} and {@code
 *     untilMs}
 * @param uncertain whether those times are only guessed
 * @param idleMb in its AM and in containers that wait for others; these end with the job
 * @param preemptible whether its workers may be preempted for a queue's guarantee
 * @param spareMb the part of {@code mb} that may be preempted for a deadline: the job is not late
 *     without it
 */
public record AllocatedResources(
    ResourceMix mix,
    double mb,
    double fromMs,
    double untilMs,
    boolean uncertain,
    double idleMb,
    double idleUntilMs,
    boolean preemptible,
    double spareMb) {
  public static final AllocatedResources NONE =
      new AllocatedResources(ResourceMix.MEMORY, 0, 0, 0, false, 0, 0, false, 0);

  public double getTotalMb() {
    return mb + idleMb;
  }

  /** Unlike {@link #getTotalMb}, this does not change with the size of the cluster. */
  long getMemoryMb() {
    return Math.round(getTotalMb() * mix.getRatio(0));
  }

  /** Returns the part of {@link #mb} that is still allocated at {@code timeMs}. */
  double getMbAt(double timeMs) {
    return timeMs >= untilMs
        ? 0
        : timeMs <= fromMs || Double.isInfinite(untilMs)
            ? mb
            : mb * (untilMs - timeMs) / (untilMs - fromMs);
  }

  /** Returns the mean of {@link #mb} over {@code bucket}. */
  double getMbInBucket(int bucket) {
    double startMs = Buckets.getStartMs(bucket);
    double endMs = Buckets.getStartMs(bucket + 1);
    if (endMs <= fromMs || startMs >= untilMs) {
      return startMs >= untilMs ? 0 : mb;
    }
    double constantMs = Math.max(0, fromMs - startMs);
    double decreasingMs = Math.min(endMs, untilMs) - startMs - constantMs;
    double middleMs = startMs + constantMs + decreasingMs / 2;
    double fraction = decreasingMs > 0 ? (untilMs - middleMs) / (untilMs - fromMs) : 0;
    return mb * (constantMs + fraction * decreasingMs) / (endMs - startMs);
  }
}
