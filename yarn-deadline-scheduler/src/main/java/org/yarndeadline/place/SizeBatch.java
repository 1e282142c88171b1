package org.yarndeadline.place;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.yarndeadline.mcf.Assignment;
import org.yarndeadline.mcf.CostModel;
import org.yarndeadline.mcf.Problem;
import org.yarndeadline.mcf.Problem.Limit;
import org.yarndeadline.mcf.Solver;
import org.yarndeadline.model.Locality;
import org.yarndeadline.model.TaskGroup;
import org.yarndeadline.preschedule.Offer;

/** Offers of one container size as one flow problem, with its costs as integers. */
final class SizeBatch implements CostModel {
  /** The solver's cost unit. Solver time grows with the logarithm of the largest cost. */
  private static final double UNIT_MS = 20;

  /**
   * From this many tasks, a coarser unit halves the solver time and adds about 0.01% to the cost.
   */
  private static final int LARGE_BATCH_TASKS = 10_000;

  /**
   * The unit must still distinguish node loads, which needs less precision with more tasks per
   * node.
   */
  private static final double UNIT_MS_PER_TASK_PER_NODE = 40;

  private static final double MAX_UNIT_MS = 500;

  /** Costs are clamped to this absolute value, which bounds the solver time. */
  private static final double MAX_COST_MS = 200_000;

  /**
   * The reward for placing a task, as a multiple of the batch's maximum absolute cost. It exceeds
   * the cost of any arc.
   */
  private static final double REWARD_FACTOR = 2;

  /**
   * The reward difference between the first and last offer in level 1's order: about the cost of a
   * remote read.
   */
  private static final double ORDER_REWARD_MS = 10_000;

  /**
   * A job that is urgent or has no slack, with at most this many pending tasks, does not yield the
   * resources that it declines to standby offers, so that it can fall back to them.
   */
  private static final int FINAL_TASKS_THRESHOLD = 20;

  private final NodeSlots slots;
  private final List<GroupArcs> arcs = new ArrayList<>();
  private final List<Double> orderRewardsMs = new ArrayList<>();
  private final List<Problem.Group> groups = new ArrayList<>();
  private final List<Limit> limits = new ArrayList<>();
  private final Map<Integer, Integer> quotaLimits = new HashMap<>();
  private final Map<Integer, Integer> standbyLimits = new HashMap<>();
  private final int offerCount;
  private final double unitMs;
  private int addedOfferCount;

  private double maxArcCostMs;

  /**
   * @param offers all offers of this size, whether or not they will be added
   * @param maxTasksByQuota the maximum number of tasks to place, by allocation quota
   */
  SizeBatch(NodeSlots slots, List<Offer> offers, Map<Integer, Integer> maxTasksByQuota) {
    this.slots = slots;
    offerCount = offers.size();
    unitMs =
        computeUnitMs(
            maxTasksByQuota.values().stream().mapToLong(Integer::longValue).sum(),
            slots.usableNodes.length);
    Map<Integer, Integer> standbyTasksByQuota = new HashMap<>();
    for (Offer offer : offers) {
      boolean isUrgent = offer.claim().pressing() || offer.claim().slackMs() < 0;
      if (offer.firm() && !(isUrgent && offer.demand().tasks() <= FINAL_TASKS_THRESHOLD)) {
        standbyTasksByQuota.merge(offer.quotaId(), offer.taskCount(), Integer::sum);
      }
    }
    maxTasksByQuota.forEach((quotaId, taskCount) -> {
      quotaLimits.put(quotaId, limits.size());
      limits.add(new Limit(Problem.UNLIMITED, taskCount));
      standbyLimits.put(quotaId, limits.size());
      limits.add(new Limit(limits.size() - 1, standbyTasksByQuota.getOrDefault(quotaId, 0)));
    });
  }

  /** Adds {@code offer}. Call at most once per offer, in level 1's order. */
  void addOffer(Offer offer, Function<TaskGroup, GroupArcs> arcFactory) {

    double orderRewardMs = ORDER_REWARD_MS * (offerCount - addedOfferCount++) / offerCount;
    int limit =
        (offer.firm() ? quotaLimits : standbyLimits)
            .getOrDefault(offer.quotaId(), Problem.UNLIMITED);
    if (offer.demand().groups().size() > 1) {
      limits.add(new Limit(limit, offer.taskCount()));
      limit = limits.size() - 1;
    }
    long tasksWithoutHosts = 0;
    for (TaskGroup group : offer.demand().groups()) {
      GroupArcs groupArcs = arcFactory.apply(group);
      // Groups whose preferred hosts are all full have similar costs, so only enough to fill the
      // offer are added.
      if (groupArcs.hasHostArcs()
          || (!group.restricted() && tasksWithoutHosts < offer.taskCount())) {
        tasksWithoutHosts += groupArcs.hasHostArcs() ? 0 : group.tasks();
        arcs.add(groupArcs);
        orderRewardsMs.add(orderRewardMs);
        groups.add(groupArcs.toGroup(limit));
        maxArcCostMs =
            Math.max(maxArcCostMs, Math.min(MAX_COST_MS, groupArcs.getMaxAbsoluteCostMs()));
      }
    }
  }

  Assignment solve(Solver solver) {
    return solver.solve(new Problem(slots.nodes, limits, groups), this);
  }

  GroupArcs getArcs(int group) {
    return arcs.get(group);
  }

  @Override
  public long getNodeCost(int group, int preferenceIndex) {
    return toSolverCost(arcs.get(group).getHostCostMs(preferenceIndex));
  }

  @Override
  public long getRackCost(int group, int speedClass) {
    return toSolverCost(arcs.get(group).getCostMs(speedClass, Locality.RACK));
  }

  @Override
  public long getAnyNodeCost(int group, int speedClass) {
    return toSolverCost(arcs.get(group).getCostMs(speedClass, Locality.ANY));
  }

  @Override
  public long getLoadCost(int node, int placedCount) {
    return toSolverCost(slots.computeLoadCostMs(node, placedCount));
  }

  @Override
  public long getWaitCost(int group) {

    return Math.round(
        (REWARD_FACTOR * (maxArcCostMs + NodeSlots.FULL_NODE_COST_MS + ORDER_REWARD_MS)
                + orderRewardsMs.get(group))
            / unitMs);
  }

  private static double computeUnitMs(long taskCount, int nodeCount) {
    double coarseMs = Math.min(MAX_UNIT_MS, UNIT_MS_PER_TASK_PER_NODE * taskCount / nodeCount);
    return taskCount < LARGE_BATCH_TASKS ? UNIT_MS : Math.max(UNIT_MS, coarseMs);
  }

  private long toSolverCost(double costMs) {
    return Double.isFinite(costMs)
        ? Math.round(Math.max(-MAX_COST_MS, Math.min(MAX_COST_MS, costMs)) / unitMs)
        : FORBIDDEN;
  }
}
