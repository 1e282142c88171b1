package org.yarndeadline.forecast;

import org.yarndeadline.model.Deferral;

/**
 * The reason why a job has unsatisfied requests. An amount that {@code reason} does not use is 0.
 *
 * @param subject the queue, user, job, node or partition that the reason refers to
 * @param unit the unit of the amounts: {@link #MB}, the name of another resource, or the counted
 *     item
 */
public record WaitStatus(
    WaitReason reason, String subject, String unit, long used, long limit, long requested) {
  public static final String MB = "MB";

  /** For a reason that has no numbers. */
  public static WaitStatus of(WaitReason reason, String subject) {
    return new WaitStatus(reason, subject, "", 0, 0, 0);
  }

  static WaitStatus of(Deferral deferral) {
    return switch (deferral.kind()) {
      case GANG -> of(WaitReason.RESERVED, deferral.ownerId());
      case LARGE_CONTAINER, NODE -> of(WaitReason.HEADROOM_RESERVED, deferral.ownerId());
      // Rounded to gigabytes, so that the diagnostics line does not change with every plan.
      case DEADLINE, EXPECTED_RUN, ARRIVAL_MARGIN ->
          new WaitStatus(
              WaitReason.DEADLINE_RESERVATION,
              deferral.queue(),
              MB,
              0,
              Math.max(1, deferral.reservedMb() / 1024) * 1024,
              0);
    };
  }

  /** A clause that can follow "Waiting:". */
  public String formatMessage() {
    return switch (reason) {
      case RECOVERING -> "the ResourceManager has restarted, and nodes are still reporting back";
      case NO_NODES -> formatPartition() + " has no nodes";
      case FITS_NO_NODE ->
          "a container of "
              + formatAmount(requested)
              + " fits no node; the largest has "
              + formatAmount(limit);
      case EXCEEDS_QUEUE_MAXIMUM ->
          "a container of "
              + formatAmount(requested)
              + " is more than the maximum of queue "
              + subject
              + ", "
              + formatAmount(limit);
      case QUEUE_AM_LIMIT -> "queue " + subject + formatAmLimit();
      case USER_AM_LIMIT -> "user " + subject + formatAmLimit();
      case PARALLEL_APPS -> subject + " is at max-parallel-apps, " + formatUsage();
      case ACTIVATION -> "its turn to be activated in queue " + subject + " has not come";
      case QUEUE_MAXIMUM -> "queue " + subject + " is at its maximum, " + formatUsage();
      case USER_LIMIT ->
          "user "
              + subject
              + " holds "
              + formatAmount(used)
              + ", over the queue's user limit of "
              + formatAmount(limit);
      case GANG ->
          "it needs "
              + formatAmount(requested)
              + " at once, and there are resources for "
              + limit
              + (subject.isEmpty() ? "" : " within the limits of queue " + subject);
      case RESERVED -> "the free resources are reserved for the gang of " + subject;
      case HEADROOM_RESERVED ->
          "the headroom under its queue's or user's limit is reserved for a larger container of "
              + subject;
      case DEADLINE_RESERVATION ->
          formatAmount(limit)
              + " is reserved for deadline jobs that are expected in queue "
              + subject
              + " (reserve-ahead)";
      case NODE_RESERVED ->
          "node "
              + subject
              + " is reserved for its container of "
              + formatAmount(requested)
              + ", with "
              + formatAmount(used)
              + " free so far";
      case JOBS_AHEAD ->
          "no resources are free for it, and "
              + used
              + (used == 1 ? " job waits" : " jobs wait")
              + " ahead of it in queue "
              + subject;
      case CLUSTER_FULL ->
          "no resources are free for it; it is next in queue "
              + subject
              + ", which holds "
              + formatAmount(used)
              + " and is guaranteed "
              + formatAmount(limit);
      case FRAGMENTED_CAPACITY ->
          "it needs "
              + formatAmount(requested)
              + " on one node, and the most that any has free is "
              + formatAmount(limit);
      case PLACEMENT_RULES ->
          "its blacklist, strict locality or placement constraint bars the nodes that have free resources, "
              + used
              + " in all";
      case BETTER_NODE ->
          "it declines free resources for a faster node or one nearer its data, for at most "
              + TextFormat.formatDuration(limit);
      case CAPACITY_SCHEDULER ->
          "resources are free, which CapacityScheduler has reserved or has not allocated yet";
      case NEXT_ROUND -> "resources are free, which the next rounds will allocate";
    };
  }

  private String formatPartition() {
    return subject.isEmpty() ? "the cluster's default partition" : "partition " + subject;
  }

  private String formatAmLimit() {
    return (used > limit
            ? "'s AMs hold " + formatAmount(used) + ", over its AM limit of " + formatAmount(limit)
            : " is at its AM limit, " + formatUsage())
        + ", and this AM needs "
        + formatAmount(requested)
        + " (maximum-am-resource-percent)";
  }

  private String formatUsage() {
    return (unit.equals(MB) ? TextFormat.formatGigabytes(used) : Long.toString(used))
        + " of "
        + formatAmount(limit);
  }

  private String formatAmount(long number) {
    return unit.equals(MB) ? TextFormat.formatGigabytes(number) + " GB" : number + " " + unit;
  }
}
