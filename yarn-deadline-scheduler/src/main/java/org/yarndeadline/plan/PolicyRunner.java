package org.yarndeadline.plan;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.yarndeadline.estimate.Estimate;
import org.yarndeadline.estimate.Estimator;
import org.yarndeadline.estimate.Profile;
import org.yarndeadline.model.Job;
import org.yarndeadline.model.Leaf;
import org.yarndeadline.model.Partition;
import org.yarndeadline.model.Snapshot;
import org.yarndeadline.pipeline.Pipelines;
import org.yarndeadline.preschedule.order.Capacity;
import org.yarndeadline.preschedule.order.Claim;
import org.yarndeadline.preschedule.order.Contender;
import org.yarndeadline.preschedule.order.Contest;
import org.yarndeadline.preschedule.order.Policy;
import org.yarndeadline.preschedule.order.Standing;

/** Estimates each queue's jobs, and has the queue's policy order them. */
final class PolicyRunner {
  /**
   * A partition counts as having its peak size for this long, since an autoscaler can regrow it.
   */
  private static final long PEAK_RETENTION_MS = 86_400_000;

  private record Peak(long memoryMb, long atMs) {}

  private final Estimator estimator;
  private final Pipelines pipelines;
  private final Function<String, Policy> policyLoader;
  private final Consumer<Throwable> errorHandler;
  private final Map<String, Policy> policies = new HashMap<>();
  private final Map<String, Peak> peaksByPartition = new HashMap<>();

  PolicyRunner(
      Estimator estimator,
      Pipelines pipelines,
      Function<String, Policy> policyLoader,
      Consumer<Throwable> errorHandler) {
    this.estimator = estimator;
    this.pipelines = pipelines;
    this.policyLoader = policyLoader;
    this.errorHandler = errorHandler;
  }

  /**
   * Returns the groups of {@code leaf}, highest priority first. They contain every job, even if its
   * estimate or the policy throws.
   *
   * @param capacities by partition name
   */
  List<PriorityGroup> createGroups(
      Leaf leaf, Map<String, PartitionCapacity> capacities, Snapshot snapshot) {
    boolean strict = callGuarded(() -> getPolicy(leaf).priorityIsStrict(leaf), true);
    PartitionCapacity defaultCapacity = Objects.requireNonNull(capacities.get(Partition.DEFAULT));
    Map<Integer, Map<PartitionCapacity, List<Job>>> jobsByPriority =
        new TreeMap<>(Comparator.reverseOrder());
    for (Job job : leaf.jobs()) {
      jobsByPriority
          .computeIfAbsent(strict ? job.priority() : 0, priority -> new LinkedHashMap<>())
          .computeIfAbsent(
              capacities.getOrDefault(job.mainPartition(), defaultCapacity),
              capacity -> new ArrayList<>())
          .add(job);
    }
    List<PriorityGroup> groups = new ArrayList<>();
    Map<PartitionCapacity, Double> delaysMs = new HashMap<>();
    for (Map<PartitionCapacity, List<Job>> jobsByCapacity : jobsByPriority.values()) {
      jobsByCapacity.forEach((capacity, jobs) -> {
        PriorityGroup group =
            createGroup(leaf, jobs, capacity, delaysMs.getOrDefault(capacity, 0.0), snapshot);
        groups.add(group);
        delaysMs.merge(capacity, group.getBusyMs(), Double::sum);
      });
    }
    return groups;
  }

  boolean protectsDeadlines(Leaf leaf) {
    return callGuarded(() -> getPolicy(leaf).protectsDeadlines(), false);
  }

  /** Returns claims for jobs that no policy has ordered. */
  static List<Claim> orderBySubmission(List<Contender> contenders) {
    return contenders.stream()
        .sorted(Comparator.comparingInt(contender -> -contender.job().priority()))
        .map(contender -> Claim.of(contender, Standing.STOCK))
        .toList();
  }

  private PriorityGroup createGroup(
      Leaf leaf, List<Job> jobs, PartitionCapacity capacity, double delayMs, Snapshot snapshot) {
    QueueLimits limits = Objects.requireNonNull(capacity.findQueueLimits(leaf.path()));
    List<Contender> contenders = new ArrayList<>(jobs.size());
    for (Job job : jobs) {
      contenders.add(
          new Contender(
              job, callGuarded(() -> estimateJob(job, limits, snapshot), Estimate.UNKNOWN)));
    }
    Contest contest =
        new Contest(
            snapshot.nowMs(),
            snapshot.cluster(),
            capacity.getPartitions().get(0),
            leaf,
            new Capacity(
                limits.shareMb(),
                limits.maxBorrowableMb(),
                limits.userLimitMb(),
                limits.maximumMb() * getPeakRatio(capacity, snapshot.nowMs())),
            delayMs,
            contenders);
    Optional<PriorityGroup> ordered =
        callGuarded(
            () -> {
              Policy policy = getPolicy(leaf);
              return Optional.of(
                  new PriorityGroup(
                      contest, limits, policy.order(contest), policy.protectsDeadlines()));
            },
            Optional.empty());
    return ordered.orElseGet(() ->
        new PriorityGroup(
            contest, limits, orderBySubmission(contenders), /* protectsDeadlines= */ false));
  }

  private Estimate estimateJob(Job job, QueueLimits limits, Snapshot snapshot) {
    Profile stageProfile = pipelines.updateJob(job, snapshot.cluster());
    if (stageProfile != null) {
      estimator.setStageProfile(job.id(), stageProfile);
    }
    double standaloneMb = Math.min(limits.maximumMb(), limits.userLimitMb() * job.userWeight());
    return estimator.estimateJob(job, snapshot, Math.max(1, standaloneMb));
  }

  /** Returns the partition's recent peak size divided by its current size. */
  private double getPeakRatio(PartitionCapacity capacity, long nowMs) {
    long memoryMb =
        capacity.getPartitions().stream()
            .mapToLong(partition -> partition.total().memoryMb())
            .sum();
    Peak peak =
        peaksByPartition.merge(
            capacity.getPartitions().get(0).name(),
            new Peak(memoryMb, nowMs),
            (old, current) ->
                memoryMb >= old.memoryMb() || nowMs - old.atMs() > PEAK_RETENTION_MS
                    ? current
                    : old);
    return (double) peak.memoryMb() / Math.max(1, memoryMb);
  }

  private Policy getPolicy(Leaf leaf) {
    return policies.computeIfAbsent(leaf.settings().policy(), policyLoader);
  }

  private <T> T callGuarded(Supplier<T> action, T fallback) {
    try {
      return action.get();
    } catch (RuntimeException | LinkageError | StackOverflowError exception) {
      errorHandler.accept(exception);
      return fallback;
    }
  }
}
