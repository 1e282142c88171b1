package org.yarndeadline.yarn;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.yarndeadline.mcf.FlowSolver;
import org.yarndeadline.mcf.GreedySolver;
import org.yarndeadline.mcf.Solver;
import org.yarndeadline.model.AllocationPlan;
import org.yarndeadline.model.Snapshot;
import org.yarndeadline.plan.LeafOrder;
import org.yarndeadline.plan.Ranking;
import org.yarndeadline.policy.PolicyLoader;
import org.yarndeadline.round.Planner;
import org.yarndeadline.yarn.activation.Activation;
import org.yarndeadline.yarn.commit.Backoffs;
import org.yarndeadline.yarn.commit.Committer;
import org.yarndeadline.yarn.commit.FallbackAllocator;
import org.yarndeadline.yarn.commit.HeadroomCalculator;
import org.yarndeadline.yarn.compat.SchedulerAccess;
import org.yarndeadline.yarn.index.ClusterIndex;
import org.yarndeadline.yarn.preemption.DeadlinePreemption;
import org.yarndeadline.yarn.preemption.PreemptionGuard;
import org.yarndeadline.yarn.preemption.PriorityPreemption;
import org.yarndeadline.yarn.report.ExceptionGuard;
import org.yarndeadline.yarn.report.Reporter;
import org.yarndeadline.yarn.report.RoundCounters;

/** One scheduling round, from the index to committed containers. It never throws. */
final class Round {
  private static final Logger LOG = LoggerFactory.getLogger(Round.class);

  /**
   * Keeps the planning cost of watch mode from growing with the job count. Watch mode as a whole
   * adds about a third to CapacityScheduler's CPU time.
   */
  private static final long WATCH_INTERVAL_MS_PER_JOB = 100;

  private static final long MAX_WATCH_INTERVAL_MS = 20_000;

  private final SchedulerAccess access;
  private final ClusterIndex index;
  private final Activation activation;
  private final HeadroomCalculator headroom;
  private final Reporter reporter;
  private final RoundCounters counters;
  private final ExceptionGuard exceptionGuard;
  private final Planner planner;
  private final Committer committer;
  private final DeadlinePreemption preemption;
  private final PriorityPreemption priorityPreemption;
  private final FallbackAllocator fallbackAllocator;
  private final Solver greedySolver;
  private volatile @Nullable Solver flowSolver;
  private volatile boolean retryRequested;
  private volatile long preemptionWarningMs;
  private boolean commitFailed;
  private boolean hadBackedOffJobs;
  private boolean deferredAttemptsReviewed;
  private long nextWatchAtMs = Long.MIN_VALUE;
  private final Backoffs backoffs = new Backoffs();

  Round(
      SchedulerAccess access,
      ClusterIndex index,
      Activation activation,
      HeadroomCalculator headroom,
      PreemptionGuard preemptionGuard,
      Reporter reporter,
      RoundCounters counters,
      ExceptionGuard exceptionGuard) {
    this.access = access;
    this.index = index;
    this.activation = activation;
    this.headroom = headroom;
    this.reporter = reporter;
    this.counters = counters;
    this.exceptionGuard = exceptionGuard;
    planner =
        new Planner(
            index.getEstimator(),
            index.getPipelines(),
            name -> PolicyLoader.loadPolicy(name, index::getNowMs),
            exceptionGuard);
    index.addAllocationListener((allocation, locality) -> planner.onCommitted(allocation));
    preemption = new DeadlinePreemption(access, index);
    priorityPreemption = new PriorityPreemption(access, index, preemptionGuard);
    committer = new Committer(access, index, preemptionGuard, counters, exceptionGuard);
    greedySolver = reporter.getRoundLog().withTiming(new GreedySolver());
    fallbackAllocator = new FallbackAllocator(access, counters);
    index.setJobRemovalListener(
        ((Consumer<String>) planner::removeJob).andThen(backoffs::removeBackoff));
  }

  /** Reads CapacityScheduler's settings, at startup and after each refresh. */
  void configure() {
    preemptionWarningMs = access.getPreemptionWarningMs();
  }

  void loadSolver() {
    try {
      flowSolver = reporter.getRoundLog().withTiming(new FlowSolver());
      LOG.info("Placing tasks with OR-Tools min-cost flow");
    } catch (RuntimeException | Error cause) {
      LOG.warn(
          "OR-Tools cannot be loaded; falling back to greedy placement with the same costs", cause);
    }
  }

  /** Returns whether a round could make a new decision. Otherwise rounds run once per second. */
  boolean isNeeded() {
    return !index.getSettings().isWatchMode() && (retryRequested || index.hasChanges());
  }

  synchronized void run() {
    if (index.getSettings().isWatchMode()) {
      exceptionGuard.runGuarded(this::runWatchRound);
      return;
    }
    retryRequested = false;
    commitFailed = false;
    deferredAttemptsReviewed = false;
    boolean completed = exceptionGuard.runGuarded(this::schedule);
    if (!deferredAttemptsReviewed) {
      exceptionGuard.runGuarded(activation.deferredAttempts::releaseEligibleWithoutOrder);
    }
    if (completed && !commitFailed && !index.hasFailedReads()) {
      // A round that skipped backed-off jobs does not show that their allocations would commit.
      if (!hadBackedOffJobs) {
        fallbackAllocator.onRoundSucceeded();
      }
    } else {
      retryRequested = true;
      exceptionGuard.runGuarded(() -> {
        if (!isRecovering()) {
          fallbackAllocator.onRoundFailed();
        }
      });
    }
  }

  /** Runs {@code action} under the round's monitor, so that no round runs concurrently. */
  synchronized <T> T runBetweenRounds(Supplier<T> action) {
    return action.get();
  }

  /**
   * Updates estimates and forecasts without allocating. No decision depends on the result, so the
   * interval grows with the job count.
   */
  private void runWatchRound() {
    retryRequested = false;
    if (index.getNowMs() < nextWatchAtMs) {
      return;
    }
    Snapshot snapshot = index.createSnapshot();
    long intervalMs = WATCH_INTERVAL_MS_PER_JOB * snapshot.jobs().size();
    nextWatchAtMs = snapshot.nowMs() + Math.min(MAX_WATCH_INTERVAL_MS, intervalMs);
    headroom.setNodeReservations(List.of());
    reporter.onRoundSkipped(snapshot, rankJobs(snapshot), isRecovering());
  }

  private Ranking rankJobs(Snapshot snapshot) {
    Ranking ranking = planner.rankJobs(snapshot, preemptionWarningMs);
    index.setExpectedQueues(ranking.expectedQueues());
    return ranking;
  }

  private void schedule() {
    long startNanos = System.nanoTime();
    Snapshot snapshot = index.createSnapshot();
    Ranking ranking = rankJobs(snapshot);
    Map<String, LeafOrder> orders = ranking.orders();
    exceptionGuard.runGuarded(() -> activation.updateOrders(orders));
    if (isRecovering()) {
      retryRequested = true;
      reporter.onRoundSkipped(snapshot, ranking, /* recovering= */ true);
      return;
    }
    Set<String> backedOffJobIds = backoffs.getBackedOffJobIds(snapshot.nowMs());
    AllocationPlan plan = computePlan(snapshot, ranking, backedOffJobIds);
    reporter.getRoundLog().recordPlanningTime(System.nanoTime() - startNanos);
    headroom.setNodeReservations(plan.nodeReservations());

    Committer.Summary commits = committer.commit(plan.allocations(), snapshot.nowMs(), startNanos);
    Set<String> rejectedJobIds = commits.rejectedJobIds();
    commitFailed = commits.hasFailures();
    if (commitFailed) {
      // Reset the backoffs, so that the fallback allocator, which runs after failed rounds, keeps
      // the cluster utilized.
      rejectedJobIds.forEach(backoffs::removeBackoff);
    }
    backoffs.updateBackoffs(rejectedJobIds, plan.allocations(), snapshot.nowMs());
    hadBackedOffJobs = !backedOffJobIds.isEmpty();
    exceptionGuard.runGuarded(() -> preemption.run(snapshot, ranking, plan));
    exceptionGuard.runGuarded(() -> priorityPreemption.run(snapshot, plan.nodeReservations()));
    deferredAttemptsReviewed =
        exceptionGuard.runGuarded(
            () -> activation.deferredAttempts.releaseEligible(snapshot, orders));
    retryRequested = plan.hasWaitingTasks() || hadBackedOffJobs;
    counters.rounds.incrementAndGet();
    reporter.onRoundCompleted(snapshot, ranking, plan, startNanos);
  }

  private AllocationPlan computePlan(
      Snapshot snapshot, Ranking ranking, Set<String> backedOffJobIds) {
    Map<String, Double> prePreemptionMbByLeaf =
        preemption.getPrePreemptionMbByLeaf(snapshot.nowMs());
    Solver loadedSolver = flowSolver;
    boolean flowRequested = snapshot.settings().flowSolver();
    FallbackSolver guardedSolver =
        flowRequested && loadedSolver != null
            ? new FallbackSolver(loadedSolver, greedySolver, exceptionGuard)
            : null;
    AllocationPlan plan =
        planner.planRound(
            snapshot,
            ranking,
            backedOffJobIds,
            prePreemptionMbByLeaf,
            guardedSolver == null ? greedySolver : guardedSolver);
    if (flowRequested && (guardedSolver == null || guardedSolver.hasPrimaryFailed())) {
      counters.greedyFallbacks.incrementAndGet();
    }
    return plan;
  }

  /**
   * Returns whether the RM is still waiting, after a restart, for nodes to report their running
   * containers.
   */
  private boolean isRecovering() {
    RMContext context = access.scheduler().getRMContext();
    return context.isWorkPreservingRecoveryEnabled()
        && !context.isSchedulerReadyForAllocatingContainers();
  }
}
