package org.yarndeadline.place;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.yarndeadline.estimate.Estimate;
import org.yarndeadline.model.Partition;
import org.yarndeadline.model.Resources;
import org.yarndeadline.model.Role;
import org.yarndeadline.model.Snapshot;
import org.yarndeadline.model.TaskGroup;
import org.yarndeadline.preschedule.Offer;
import org.yarndeadline.preschedule.Preschedule;

/** Decides which tasks may wait for a future slot, and tracks waiting times across rounds. */
final class LookAhead {
  private record Key(String partition, Resources size) {}

  /**
   * Future slots are expensive to compute, and the error of their release times exceeds this TTL.
   */
  private static final long FUTURE_SLOTS_TTL_MS = 2_000;

  private final WaitTimers waitTimers = new WaitTimers();
  private final Map<String, IdleTimers> idleByPartition = new HashMap<>();
  private final Map<Key, FutureSlots> futureSlotsCache = new HashMap<>();
  private long cacheCreatedAtMs;

  /** One pass over one partition. */
  final class Pass {
    private final Snapshot snapshot;
    private final Partition partition;
    private final Map<String, Estimate> estimates;
    private final boolean waitingBeneficial;
    private final boolean tasksMayWait;
    private final Set<String> declinedNodeIds = new HashSet<>();

    private Pass(
        Snapshot snapshot,
        Partition partition,
        Map<String, Estimate> estimates,
        boolean waitingBeneficial) {
      this.snapshot = snapshot;
      this.partition = partition;
      this.estimates = estimates;
      this.waitingBeneficial = waitingBeneficial;
      IdleTimers idleTimers =
          idleByPartition.computeIfAbsent(partition.name(), name -> new IdleTimers());
      tasksMayWait =
          idleTimers.updateAndCheckWaitingAllowed(
              snapshot.nowMs(), snapshot.settings().maxWait().toMillis());
      idleTimers.setDeclinedNodeIds(declinedNodeIds);
    }

    /**
     * Returns a function that builds the arcs for each group of {@code offer}. A gang never waits,
     * because a partial gang cannot run. An AM or an executor waits only to avoid a failing node,
     * because its initial node has little effect.
     */
    Function<TaskGroup, GroupArcs> createArcFactory(Offer offer, NodeSlots slots) {
      long waitedMs = waitTimers.getWaitedMs(offer, snapshot);
      boolean mayWait =
          tasksMayWait
              && waitedMs < snapshot.settings().maxWait().toMillis()
              && offer.job().spec().gang() <= 1;
      boolean runsOneTask =
          offer.demand().role() != Role.MASTER && !offer.claim().estimate().keepsContainers();
      return group -> {
        GroupArcs arcs =
            new GroupArcs(
                offer,
                group,
                slots,
                new ExecutionCost(offer, group, partition),
                mayWait ? waitedMs : Double.POSITIVE_INFINITY);
        if (waitingBeneficial && mayWait && runsOneTask) {
          arcs.addFutureArcs(getFutureSlots(offer.demand().size()), snapshot.nowMs());
        }
        return arcs;
      };
    }

    /** Records the nodes whose available resources pending tasks have declined. */
    void addDeclinedNodes(List<String> nodeIds) {
      declinedNodeIds.addAll(nodeIds);
    }

    /**
     * Updates the wait timer of a firm {@code offer} with its placement result.
     *
     * @param acceptableCount the number of placed tasks that would have accepted their node without
     *     waiting
     */
    void recordPlacement(Offer offer, int placedCount, int acceptableCount) {
      if (acceptableCount == offer.taskCount() || placedCount == offer.demand().tasks()) {
        waitTimers.stopTimer(offer);
      } else {
        waitTimers.updateTimer(offer, acceptableCount, snapshot.nowMs());
      }
    }

    private FutureSlots getFutureSlots(Resources size) {
      return futureSlotsCache.computeIfAbsent(
          new Key(partition.name(), size),
          key -> new FutureSlots(snapshot, partition.fleet(), estimates, size));
    }
  }

  Pass beginPass(
      Snapshot snapshot, Partition partition, Map<String, Estimate> estimates, Preschedule plan) {
    if (snapshot.nowMs() - cacheCreatedAtMs >= FUTURE_SLOTS_TTL_MS) {
      cacheCreatedAtMs = snapshot.nowMs();
      futureSlotsCache.clear();
    }
    return new Pass(snapshot, partition, estimates, plan.delaySchedulingUseful());
  }

  void removeJob(String jobId) {
    waitTimers.removeJob(jobId);
  }
}
