package org.yarndeadline.sites;

import java.util.Optional;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceUsage;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.yarndeadline.forecast.WaitStatus;

/**
 * Fails if a job's status persistently reports a wait reason that the ResourceManager's resource
 * accounting contradicts.
 */
final class WaitReasonCheck implements InvariantCheck {
  /** A status may be a few seconds stale, and a task may skip available resources for 15 s. */
  private static final int MAX_INCORRECT_SECONDS = 45;

  /** The default of {@code masters.max-hold}. */
  private static final int MAX_AM_DEFERRAL_SECONDS = 120;

  /** Identifies one wait. An allocation ends it, and the next wait is timed separately. */
  private record IncorrectWaitKey(int jobNumber, int allocationCount) {}

  private final ConditionDurations<IncorrectWaitKey> incorrectDurations =
      new ConditionDurations<>();

  @Override
  public Optional<String> findViolation(TickSnapshot snapshot) {

    for (WaitingRequest request : snapshot.requests) {
      SiteJob job = request.job;
      Optional<WaitStatus> wait = snapshot.findWait(job);
      if (wait.filter(reported -> isReasonCorrect(reported, request, snapshot)).isEmpty()
          && incorrectDurations.recordAndGetSeconds(
                  new IncorrectWaitKey(job.getNumber(), job.getAllocationCount()),
                  snapshot.run.getNowSeconds())
              > MAX_INCORRECT_SECONDS) {
        return Optional.of(
            "job %d reports the incorrect wait reason %s: %s"
                .formatted(
                    job.getNumber(),
                    wait.map(reported -> reported.reason().name()).orElse("no reason"),
                    wait.map(WaitStatus::formatMessage).orElse("nothing")));
      }
    }
    return Optional.empty();
  }

  private boolean isReasonCorrect(WaitStatus wait, WaitingRequest request, TickSnapshot snapshot) {
    SiteJob job = request.job;
    return switch (wait.reason()) {
      case NO_NODES -> request.getPartitionNodes().isEmpty();
      case FITS_NO_NODE ->
          request.getPartitionNodes().stream()
              .allMatch(node -> request.countFittingContainers(node.getTotalResource()) == 0);
      case EXCEEDS_QUEUE_MAXIMUM -> !request.fitsQueueMaximums(_ -> Resources.none());
      case QUEUE_AM_LIMIT -> !request.isActive() && isAtQueueAmLimit(request);
      case USER_AM_LIMIT -> !request.isActive() && isAtUserAmLimit(request);
      case PARALLEL_APPS -> !request.isRunnable() || isAmDeferred(job, snapshot);
      // CapacityScheduler re-evaluates a raised limit only when an application is added or removed.
      case ACTIVATION ->
          job.getAttempt() == null
              ? isAmDeferred(job, snapshot)
              : !request.isActive() && request.leaf.getNumActiveApplications() > 0;
      case QUEUE_MAXIMUM -> !request.fitsQueueHeadroom();
      case USER_LIMIT -> !request.isWithinUserLimit();
      case GANG ->
          request.minContainerCount > 1
              && !(snapshot.fitsUnreservedNodes(request) && request.isWithinLimits());
      case RESERVED ->
          snapshot.requests.stream()
              .anyMatch(other -> refersToJob(wait, other) && other.job.spec.gangSize() > 1);
      case HEADROOM_RESERVED ->
          snapshot.requests.stream()
              .anyMatch(other ->
                  refersToJob(wait, other)
                      && !(other.fitsQueueHeadroom() && snapshot.fitsUnreservedNodes(other)));
      case DEADLINE_RESERVATION -> snapshot.isBlockedByReservations(request);
      case NODE_RESERVED, JOBS_AHEAD, CLUSTER_FULL, FRAGMENTED_CAPACITY, PLACEMENT_RULES ->
          !snapshot.fitsUnreservedNodes(request);
      // These reasons are transient, so they are incorrect if they persist.
      case RECOVERING, BETTER_NODE, NEXT_ROUND, CAPACITY_SCHEDULER -> false;
    };
  }

  private static boolean refersToJob(WaitStatus wait, WaitingRequest request) {
    return wait.subject().equals(request.job.getId());
  }

  private static boolean isAmDeferred(SiteJob job, TickSnapshot snapshot) {
    return job.getAttempt() == null
        && snapshot.run.getNowSeconds() - job.spec.submitSeconds() <= MAX_AM_DEFERRAL_SECONDS;
  }

  private static boolean isAtQueueAmLimit(WaitingRequest request) {
    ResourceUsage usage = request.leaf.getQueueResourceUsage();
    return exceedsLimit(
        request, usage.getAMUsed(request.partition), usage.getAMLimit(request.partition));
  }

  private static boolean isAtUserAmLimit(WaitingRequest request) {
    String userName = request.job.spec.user();
    UsersManager.User user = request.leaf.getUser(userName);
    return user != null
        && exceedsLimit(
            request,
            user.getConsumedAMResources(request.partition),
            request.leaf.getUserAMResourceLimitPerPartition(request.partition, userName));
  }

  private static boolean exceedsLimit(WaitingRequest request, Resource used, Resource limit) {
    return request.countFittingContainers(Resources.subtract(limit, used)) == 0;
  }
}
