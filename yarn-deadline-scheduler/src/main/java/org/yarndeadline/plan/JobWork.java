package org.yarndeadline.plan;

import java.util.List;
import org.yarndeadline.model.ResourceMix;

/**
 * A job, or a stage that has no job yet, as input to a schedule.
 *
 * @param sharedLimits the limits that apply in addition to its queue's, such as its user limit
 */
public record JobWork(
    String id,
    String user,
    QueueLimits queue,
    List<QueueLimits.SharedLimit> sharedLimits,
    int priority,
    State state,
    Size size,
    AllocatedResources allocated,
    Timing timing,
    Entitlement entitlement,
    Evidence evidence) {

  /** A task that runs longer is planned like an executor, which does not release its resources. */
  public static final double LONG_LIVED_MS = 600_000;

  /** Whether the job can be allocated resources. */
  public enum State {
    ACTIVE,
    /** Blocked by an AM limit or {@code max-parallel-apps} until a job in its queue finishes. */
    INACTIVE,
    /** It has containers in this partition, but is planned in another. */
    OTHER_PARTITION,
    /** A stage of a running pipeline that has yet to be submitted. */
    LATER_STAGE,
    /** Part of a run that has not started. It gets only the capacity that other deadlines leave. */
    EXPECTED
  }

  /**
   * The remaining work.
   *
   * @param mix of its workers
   * @param mbMs the median estimate
   * @param safeMbMs the amount to reserve for, which allows for estimation error
   * @param minFitFraction the fraction of the median that must fit for the job to be admitted
   * @param parallelismMb the maximum that it can use at once
   * @param criticalPathMs its duration at {@code parallelismMb}
   * @param containerMs the duration of one container; infinite if it runs until the job finishes
   * @param pendingMb the total of its pending requests
   * @param gangMb the minimum on which it makes progress
   * @param strandedMb free resources in fragments too small for its containers
   */
  public record Size(
      ResourceMix mix,
      double mbMs,
      double safeMbMs,
      double minFitFraction,
      double parallelismMb,
      double criticalPathMs,
      double containerMs,
      double pendingMb,
      double gangMb,
      double strandedMb) {
    static final Size NONE = new Size(ResourceMix.MEMORY, 0, 0, 1, 0, 0, 0, 0, 0, 0);

    /**
     * Returns the part of the duration that is not limited by resources: stragglers, stages with
     * few tasks, and shutdown.
     */
    double getTailMs() {
      return Math.max(0, criticalPathMs - mbMs / parallelismMb);
    }

    /** True, for example, for an application that consists only of a running AM. */
    boolean needsNoResources() {
      return parallelismMb < 1;
    }

    boolean isLongLived() {
      return containerMs > LONG_LIVED_MS;
    }
  }

  /**
   * Times, relative to the schedule's start.
   *
   * @param releaseMs when it can first use more resources
   * @param targetMs when it should finish; before {@code deadlineMs} if later work needs the slack
   * @param deadlineMs infinite unless capacity is to be reserved for a deadline
   * @param warningMs the time until resources that are preempted for it would be free
   */
  public record Timing(double releaseMs, double targetMs, double deadlineMs, double warningMs) {}

  /**
   * What a job gets whether or not its deadline is admitted. {@link StarvationRule} decides it.
   *
   * @param minimumShareMb the workers that it gets before any deadline
   * @param exemptMb the workers that it may have although capacity is reserved for deadlines
   * @param starved whether its next container goes first
   * @param reclaimsGuarantee whether it may preempt up to its queue's guarantee
   */
  public record Entitlement(
      double minimumShareMb, double exemptMb, boolean starved, boolean reclaimsGuarantee) {
    public static final Entitlement NONE = new Entitlement(0, 0, false, false);
  }

  /**
   * The evidence that the work is real. Tags are not part of it.
   *
   * @param likelihood from 0 to 1, that it will be submitted and succeed, by its latest runs
   * @param observed whether its size was observed, in this run or in previous ones
   * @param measured whether its previous runs or its finished tasks show that size
   * @param sinceRequestMs the time since it last requested a container
   */
  public record Evidence(
      double likelihood, boolean observed, boolean measured, double sinceRequestMs) {
    /** Longer than most Spark stages that need no more executors, and the idle timeout after. */
    private static final double REQUEST_TIMEOUT_MS = 300_000;

    /** Returns whether the job is assumed to need no more than it has. */
    boolean isExpired() {
      return sinceRequestMs > REQUEST_TIMEOUT_MS;
    }

    /** False after two consecutive failed runs. */
    boolean justifiesPreemption() {
      return likelihood > 0.5;
    }
  }

  /** Returns whether the job requests, or may request, containers in this partition now. */
  boolean isActive() {
    return state == State.ACTIVE;
  }

  boolean hasDeadline() {
    return Double.isFinite(timing.deadlineMs());
  }
}
