package org.yarndeadline.sites;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractParentQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.DeadlineScheduler;
import org.yarndeadline.forecast.JobForecast;
import org.yarndeadline.forecast.PlanForecast;
import org.yarndeadline.forecast.WaitStatus;
import org.yarndeadline.plan.Buckets;
import org.yarndeadline.plan.Reservation;

/** The state of a run on DeadlineScheduler after the rounds of one tick. */
final class TickSnapshot {
  /** The default of {@code holds.max-node-share}. */
  private static final double MAX_RESERVED_NODE_SHARE = 0.5;

  final SiteRun run;
  final List<WaitingRequest> requests;
  final DeadlineScheduler scheduler;

  TickSnapshot(SiteRun run) {
    this.run = run;
    requests = WaitingRequest.collectAll(run);
    scheduler = (DeadlineScheduler) run.getScheduler();
  }

  @Nullable JobForecast getJobForecast(SiteJob job) {
    return scheduler.getReporter().getForecast().jobs().get(job.getId());
  }

  /** Returns the wait reason in the status of {@code job}, if any. */
  Optional<WaitStatus> findWait(SiteJob job) {
    return Optional.ofNullable(getJobForecast(job)).map(JobForecast::waitStatus);
  }

  /**
   * Returns whether {@code request} fits the currently available resources, assuming the maximum
   * number of node reservations.
   */
  boolean fitsUnreservedNodes(WaitingRequest request) {
    List<FiCaSchedulerNode> nodes = new ArrayList<>(request.findFittingNodes());
    if (nodes.isEmpty()) {
      return false;
    }
    nodes.sort(
        Comparator.comparingInt(
            node -> -request.countFittingContainers(node.getUnallocatedResource())));
    int remainingReservations =
        (int) Math.ceil(MAX_RESERVED_NODE_SHARE * request.getPartitionNodes().size());
    int containerCount = 0;
    for (FiCaSchedulerNode node : nodes) {
      if (remainingReservations > 0
          && requests.stream().anyMatch(other -> mayReserve(other, node))) {
        remainingReservations--;
      } else {
        containerCount += request.countFittingContainers(node.getUnallocatedResource());
      }
    }
    return containerCount >= request.minContainerCount;
  }

  /** Returns the reservations for deadlines of the schedule that covers {@code partition}. */
  List<Reservation> getReservations(String partition) {
    List<PlanForecast> plans = scheduler.getReporter().getForecast().plans();
    return plans.stream()
        .filter(plan -> plan.partition().equals(partition))
        .findAny()
        .or(() -> plans.stream().findFirst())
        .map(plan -> plan.schedule().getReservations())
        .orElse(List.of());
  }

  /** Returns the largest sum of {@code reservations} at any time, in each resource type. */
  Resource sumReservations(List<Reservation> reservations) {
    Resource cluster = scheduler.getClusterResource();
    Resource sum = Resource.newInstance(0, 0);
    for (int type = 0; type < cluster.getResources().length; type++) {
      double peakMb = 0;
      for (int bucket = 0; bucket < Buckets.COUNT; bucket++) {
        double mb = 0;
        for (Reservation reservation : reservations) {
          mb += reservation.getMb(bucket) * reservation.getMix().getRatio(type);
        }
        peakMb = Math.max(peakMb, mb);
      }
      double amount =
          peakMb / cluster.getMemorySize() * cluster.getResourceInformation(type).getValue();
      sum.setResourceValue(type, (long) Math.ceil(amount - 1e-6));
    }
    return sum;
  }

  /**
   * Returns whether {@code request} does not fit beside the reservations: in its partition, under a
   * queue's maximum, or under its user's limit.
   */
  boolean isBlockedByReservations(WaitingRequest request) {
    List<Reservation> reservations = getReservations(request.partition);
    if (reservations.isEmpty() || request.isForAm()) {
      return false;
    }
    Resource free =
        request.getPartitionNodes().stream()
            .map(FiCaSchedulerNode::getUnallocatedResource)
            .reduce(Resource.newInstance(0, 0), Resources::add);
    Resource ownReserved =
        sumReservations(
            reservations.stream()
                .filter(reservation ->
                    reservation.getQueue().equals(request.leaf.getQueuePath())
                        && reservation.getUser().equals(request.job.spec.user()))
                .toList());
    return request.countFittingContainers(Resources.subtract(free, sumReservations(reservations)))
            < request.minContainerCount
        || !request.fitsQueueMaximums(queue ->
            Resources.add(
                queue.getQueueResourceUsage().getUsed(request.partition),
                sumReservations(
                    reservations.stream()
                        .filter(reservation ->
                            (reservation.getQueue() + ".").startsWith(queue.getQueuePath() + "."))
                        .toList())))
        || !request.isWithinUserLimitAfter(ownReserved);
  }

  private static boolean mayReserve(WaitingRequest request, FiCaSchedulerNode node) {
    return request.partition.equals(node.getPartition())
        && request.countFittingContainers(node.getUnallocatedResource()) == 0
        && request.countFittingContainers(node.getTotalResource()) > 0
        && request.isActive();
  }

  /** Returns a description of the queues, the nodes and each job's status. */
  String describeState() {
    StringBuilder text = new StringBuilder();
    appendQueueDescription(scheduler.getRootQueue(), text);
    for (FiCaSchedulerNode node : scheduler.getAllNodes()) {
      text.append(
          "  node %s[%s] has %s free of %s, and runs jobs %s%n"
              .formatted(
                  node.getNodeName(),
                  node.getPartition(),
                  formatResource(node.getUnallocatedResource()),
                  formatResource(node.getTotalResource()),
                  node.getCopiedListOfRunningContainers().stream()
                      .map(container ->
                          container.getApplicationAttemptId().getApplicationId().getId())
                      .sorted()
                      .toList()));
    }
    for (Reservation reservation : getReservations("")) {
      text.append(
          "  %s %s of %s in %s reserves %s%n"
              .formatted(
                  reservation.getKind(),
                  reservation.getOwnerId(),
                  reservation.getUser(),
                  reservation.getQueue(),
                  formatResource(sumReservations(List.of(reservation)))));
    }
    for (SiteJob job : run.getLiveJobs()) {
      JobForecast jobForecast = getJobForecast(job);
      text.append(
          "  job %d (%s) has %d workers after %d allocations; %s%n"
              .formatted(
                  job.getNumber(),
                  job.spec,
                  job.getWorkerCount(),
                  job.getAllocationCount(),
                  jobForecast == null
                      ? "no status"
                      : "%s, position %d, %s"
                          .formatted(
                              jobForecast.standing(),
                              jobForecast.queuePosition(),
                              findWait(job).map(WaitStatus::formatMessage).orElse("not waiting"))));
    }
    return text.toString();
  }

  private void appendQueueDescription(CSQueue queue, StringBuilder text) {
    for (String partition : new TreeSet<>(queue.getQueueResourceUsage().getExistingNodeLabels())) {
      text.append(
          "  queue %s[%s] uses %s; guarantee %s, maximum %s%n"
              .formatted(
                  queue.getQueuePath(),
                  partition,
                  formatResource(queue.getQueueResourceUsage().getUsed(partition)),
                  formatResource(queue.getEffectiveCapacity(partition)),
                  formatResource(queue.getEffectiveMaxCapacity(partition))));
    }
    if (queue instanceof AbstractLeafQueue leaf) {
      for (UsersManager.User user : leaf.getUsersManager().getUsers().values()) {
        if (user.getUserResourceLimit() != null) {
          text.append(
              "    user %s uses %s; limit %s%n"
                  .formatted(
                      user.getUserName(),
                      formatResource(user.getUsed()),
                      formatResource(user.getUserResourceLimit())));
        }
      }
    }
    if (queue instanceof AbstractParentQueue parent) {
      parent.getChildQueues().forEach(child -> appendQueueDescription(child, text));
    }
  }

  private static String formatResource(Resource amount) {
    return Arrays.stream(amount.getResources())
        .map(type -> Long.toString(type.getValue()))
        .collect(Collectors.joining("/"));
  }
}
