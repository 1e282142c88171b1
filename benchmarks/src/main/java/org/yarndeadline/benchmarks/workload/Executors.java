package org.yarndeadline.benchmarks.workload;

import static java.util.Objects.requireNonNullElse;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * The containers of a job, apart from its AM.
 *
 * @param slots the number of concurrent tasks per container
 * @param min the number that dynamic allocation retains
 * @param max the maximum number of concurrent executors; for MapReduce, the limit on running maps
 * @param vcores the vcores of each container
 * @param idleTimeoutSeconds null for the default of the job's kind
 * @param hasShuffleService whether shuffle output remains readable after its executor exits
 */
public record Executors(
    int slots,
    int min,
    int max,
    int vcores,
    @Nullable Double idleTimeoutSeconds,
    boolean hasShuffleService)
    implements Serializable {
  public static final int UNLIMITED = Integer.MAX_VALUE;

  /** Spark's tuning guide suggests two or three tasks a core. */
  public static final int WAVES = 3;

  private static final int DEFAULT_SPARK_SLOTS = 2;

  /** Creates executors of one vcore, with a shuffle service and the default timeout. */
  public Executors(int slots, int max) {
    this(slots, 0, max, 1, null, /* hasShuffleService= */ true);
  }

  /**
   * Returns the default executors of a job for which only {@code kind} and the task count are
   * known.
   */
  static Executors createDefault(JobKind kind, int tasks) {
    return switch (kind) {
      case SPARK ->
          new Executors(DEFAULT_SPARK_SLOTS, Math.max(1, tasks / (DEFAULT_SPARK_SLOTS * WAVES)));
      case SPARK_DYNAMIC -> new Executors(DEFAULT_SPARK_SLOTS, UNLIMITED);
      case MAPREDUCE, TEZ, LAUNCHER, RIGID -> new Executors(1, UNLIMITED);
    };
  }

  /**
   * Returns the executor count needed to run {@code tasks} tasks concurrently, from {@code min} to
   * {@code max}.
   */
  public int computeRequiredCount(int tasks) {
    return Math.min(max, Math.max(min, Math.ceilDiv(tasks, slots)));
  }

  /** Returns the time after which a job of {@code kind} releases an idle container. */
  public double getIdleTimeoutSeconds(JobKind kind) {
    return requireNonNullElse(idleTimeoutSeconds, kind.getIdleTimeoutSeconds());
  }
}
