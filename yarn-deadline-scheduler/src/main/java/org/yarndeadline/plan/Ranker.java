package org.yarndeadline.plan;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.yarndeadline.estimate.Estimate;
import org.yarndeadline.estimate.Estimator;
import org.yarndeadline.model.Leaf;
import org.yarndeadline.model.Partition;
import org.yarndeadline.model.Queue;
import org.yarndeadline.model.Snapshot;
import org.yarndeadline.pipeline.PipelineRunPlan;
import org.yarndeadline.pipeline.PipelineRunPlanner;
import org.yarndeadline.pipeline.Pipelines;
import org.yarndeadline.preschedule.order.Claim;
import org.yarndeadline.preschedule.order.Contender;
import org.yarndeadline.preschedule.order.Policy;

/**
 * Caches the schedules and the queues' orders, and recomputes them periodically rather than in
 * every round.
 */
public final class Ranker {
  /** The length of a timeline's first bucket; planning more often meets no more deadlines. */
  private static final long MIN_TTL_MS = 2_000;

  /**
   * Planning takes a few microseconds per job; this interval limits it to a small fraction of one
   * core.
   */
  private static final double TTL_MS_PER_JOB = 4;

  private static final long MAX_TTL_MS = 5_000;

  /**
   * With at most this many jobs, every change that could reorder them triggers planning
   * immediately.
   */
  private static final int IMMEDIATE_REPLAN_MAX_JOBS = 50;

  private final Pipelines pipelines;
  private final PolicyRunner policyRunner;
  private final Map<String, ArrivalMargin> margins = new HashMap<>();
  private final Map<String, Long> plannedRevisions = new HashMap<>();
  private Ranking ranking =
      new Ranking(Long.MIN_VALUE / 2, Map.of(), Map.of(), Map.of(), List.of(), Set.of());

  /**
   * @param errorHandler receives the exception when a queue's jobs cannot be ordered and fall back
   *     to submission order
   */
  public Ranker(
      Estimator estimator,
      Pipelines pipelines,
      Function<String, Policy> policyLoader,
      Consumer<Throwable> errorHandler) {
    this.pipelines = pipelines;
    policyRunner = new PolicyRunner(estimator, pipelines, policyLoader, errorHandler);
  }

  /**
   * Returns the cached ranking, or a new one if that has expired.
   *
   * @param warningMs the time between warning a container's AM and preempting the container
   */
  public Ranking refreshRanking(Snapshot snapshot, long warningMs) {
    List<Leaf> leaves = new ArrayList<>();
    addLeaves(snapshot.partitions().get(0).root(), leaves);
    int jobCount = snapshot.jobs().size();
    long ageMs = snapshot.nowMs() - ranking.plannedAtMs();
    long minIntervalMs =
        Math.min(MAX_TTL_MS, (long) (TTL_MS_PER_JOB * (jobCount - IMMEDIATE_REPLAN_MAX_JOBS)));
    if (ageMs >= Math.max(MIN_TTL_MS, minIntervalMs)
        || (ageMs >= minIntervalMs && !isPlanned(leaves))
        || !snapshot.partitions().stream()
            .map(Partition::name)
            .allMatch(ranking.schedules()::containsKey)) {
      ranking = computeRanking(snapshot, leaves, warningMs);
      plannedRevisions.clear();
      leaves.forEach(leaf -> plannedRevisions.put(leaf.path(), leaf.revision()));
    } else {
      appendNewJobs(leaves, snapshot.nowMs());
    }
    return ranking;
  }

  private boolean isPlanned(List<Leaf> leaves) {
    for (Leaf leaf : leaves) {
      if (plannedRevisions.getOrDefault(leaf.path(), -1L) != leaf.revision()) {
        return false;
      }
    }
    return leaves.size() == plannedRevisions.size();
  }

  /** Estimates every job, has each policy order its own, and plans each partition over time. */
  private Ranking computeRanking(Snapshot snapshot, List<Leaf> leaves, long warningMs) {
    List<PartitionCapacity> capacities = PartitionCapacity.createAll(snapshot);
    Map<String, PartitionCapacity> capacitiesByName = new HashMap<>();
    for (PartitionCapacity capacity : capacities) {
      capacity
          .getPartitions()
          .forEach(partition -> capacitiesByName.put(partition.name(), capacity));
    }
    List<PriorityGroup> groups = new ArrayList<>();
    Set<String> reservingLeafPaths = new HashSet<>();
    for (Leaf leaf : leaves) {
      groups.addAll(policyRunner.createGroups(leaf, capacitiesByName, snapshot));
      if (leaf.settings().reservesAhead() && policyRunner.protectsDeadlines(leaf)) {
        reservingLeafPaths.add(leaf.path());
      }
    }
    Map<String, Estimate> estimates = new HashMap<>(2 * snapshot.jobs().size());
    for (PriorityGroup group : groups) {
      group.claims().forEach(claim -> estimates.put(claim.job().id(), claim.estimate()));
    }
    List<PipelineRunPlan> runs = planRuns(snapshot, capacitiesByName, estimates);

    margins.keySet().retainAll(capacitiesByName.keySet());
    Map<String, Schedule> schedules = new HashMap<>();
    for (PartitionCapacity capacity : capacities) {
      ArrivalMargin margin =
          margins.computeIfAbsent(
              capacity.getPartitions().get(0).name(),
              name -> new ArrivalMargin(snapshot.cluster().types()));
      JobWorkBuilder workBuilder =
          new JobWorkBuilder(snapshot, capacity, ranking, (double) warningMs);
      Schedule schedule =
          Schedule.compute(
              new PlanInputBuilder(snapshot, capacity, workBuilder, pipelines, reservingLeafPaths)
                  .build(groups, runs, margin));
      capacity.getPartitions().forEach(partition -> schedules.put(partition.name(), schedule));
    }
    return new Ranking(
        snapshot.nowMs(),
        buildOrders(leaves, groups, schedules, snapshot.nowMs()),
        schedules,
        estimates,
        runs,
        findExpectedQueues(runs));
  }

  private Set<String> findExpectedQueues(List<PipelineRunPlan> runs) {
    return Stream.concat(
            margins.values().stream().flatMap(ArrivalMargin::getQueuePaths),
            runs.stream()
                .flatMap(run -> run.stages().stream())
                .filter(stage -> stage.state() == PipelineRunPlan.State.EXPECTED)
                .map(PipelineRunPlan.Stage::queue))
        .collect(Collectors.toUnmodifiableSet());
  }

  private List<PipelineRunPlan> planRuns(
      Snapshot snapshot,
      Map<String, PartitionCapacity> capacities,
      Map<String, Estimate> estimates) {
    PipelineRunPlanner runPlanner =
        new PipelineRunPlanner(
            snapshot.nowMs(),
            estimates,
            (queue, partition) ->
                capacities.containsKey(partition)
                    ? capacities.get(partition).getStandaloneMb(queue)
                    : 1);
    return pipelines.planRuns(runPlanner, snapshot.nowMs());
  }

  private static Map<String, LeafOrder> buildOrders(
      List<Leaf> leaves, List<PriorityGroup> groups, Map<String, Schedule> schedules, long nowMs) {
    Map<String, List<Claim>> claimsByLeafPath = new HashMap<>();
    for (PriorityGroup group : groups) {
      Schedule schedule = Objects.requireNonNull(schedules.get(group.contest().partition().name()));
      claimsByLeafPath
          .computeIfAbsent(group.limits().path(), path -> new ArrayList<>())
          .addAll(new QueueOrder(group, schedule).build());
    }
    Map<String, LeafOrder> orders = new HashMap<>();
    for (Leaf leaf : leaves) {
      List<Claim> claims = claimsByLeafPath.getOrDefault(leaf.path(), List.of());
      orders.put(leaf.path(), new LeafOrder(claims, leaf.revision(), nowMs));
    }
    return orders;
  }

  /**
   * Appends jobs that the current plan does not contain to their queues' orders, so that they can
   * use idle resources until the next plan.
   */
  private void appendNewJobs(List<Leaf> leaves, long nowMs) {
    Map<String, LeafOrder> orders = null;
    for (Leaf leaf : leaves) {
      LeafOrder order = ranking.orders().get(leaf.path());
      if (order == null || order.revision() != leaf.revision()) {
        List<Claim> claims = new ArrayList<>(order == null ? List.of() : order.claims());
        Set<String> knownJobIds = new HashSet<>(2 * claims.size());
        claims.forEach(claim -> knownJobIds.add(claim.job().id()));
        claims.addAll(
            PolicyRunner.orderBySubmission(
                leaf.jobs().stream()
                    .filter(job -> !knownJobIds.contains(job.id()))
                    .map(job -> new Contender(job, Estimate.UNKNOWN))
                    .toList()));
        orders = orders == null ? new HashMap<>(ranking.orders()) : orders;
        orders.put(leaf.path(), new LeafOrder(claims, leaf.revision(), nowMs));
      }
    }
    if (orders != null) {
      ranking =
          new Ranking(
              ranking.plannedAtMs(),
              orders,
              ranking.schedules(),
              ranking.estimates(),
              ranking.runs(),
              ranking.expectedQueues());
    }
  }

  private static void addLeaves(Queue queue, List<Leaf> leaves) {
    Leaf leaf = queue.leaf();
    if (leaf != null) {
      leaves.add(leaf);
    }
    for (Queue child : queue.children()) {
      addLeaves(child, leaves);
    }
  }
}
