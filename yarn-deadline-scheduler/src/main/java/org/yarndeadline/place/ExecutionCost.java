package org.yarndeadline.place;

import org.yarndeadline.estimate.Slowdown;
import org.yarndeadline.model.Demand;
import org.yarndeadline.model.DominantResource;
import org.yarndeadline.model.Fleet;
import org.yarndeadline.model.Locality;
import org.yarndeadline.model.Partition;
import org.yarndeadline.model.Role;
import org.yarndeadline.model.TaskGroup;
import org.yarndeadline.preschedule.Offer;

/**
 * The cost in ms of running one task of a group on a node, relative to a typical node with local
 * data.
 */
final class ExecutionCost {
  /** Outside these bounds, a task's estimated duration no longer changes which node is best. */
  private static final double MIN_TASK_MS = 5_000;

  private static final double MAX_TASK_MS = 300_000;

  /**
   * Off the critical path a fast node improves only throughput, and some task will use it
   * regardless.
   */
  private static final double NON_CRITICAL_SPEED_WEIGHT = 0.1;

  /** Approximately the duration of a failed launch and the AM's retry. */
  private static final double FAILURE_COST_MS = 30_000;

  /**
   * The maximum size of a critical last wave, per node of the partition. A larger wave cannot run
   * only on the best nodes.
   */
  private static final double CRITICAL_TASKS_PER_NODE = 0.15;

  /** Reduces are long, and can wait for a node at no cost while the last maps run. */
  private static final double CRITICAL_REDUCES_PER_NODE = 1;

  /** An AM is mostly idle, so a negative weight leaves the faster nodes to tasks. */
  private static final double AM_SPEED_WEIGHT = -0.1;

  /**
   * The cost of a remote read to other tasks that share the network and disks, as a fraction of the
   * task's duration.
   */
  private static final double NETWORK_SHARE = 0.3;

  /**
   * A job of this size reads too little to affect other jobs, and its slowest task determines its
   * end.
   */
  private static final int SMALL_JOB_MAX_TASKS = 8;

  /** The cost of pressure on the task's dominant resource, as a fraction of its duration. */
  private static final double PRESSURE_SHARE = 0.25;

  /**
   * An executor's preferred hosts affect only its first tasks, which are assumed to take this long.
   */
  private static final double FIRST_TASKS_MS = 20_000;

  /**
   * The cost per ms of delay. Raising it from 0.5 to 1 reduces locality without reducing late jobs
   * in the tuning suite.
   */
  private static final double DELAY_WEIGHT = 0.5;

  /**
   * The additional cost per ms of delay beyond the job's slack. An untuned value, at which a task
   * waits only for a slot that is about to be released.
   */
  private static final double LATE_DELAY_WEIGHT = 1.5;

  private final Fleet fleet;

  private final double localitySensitiveMs;
  private final DominantResource dominantResource;
  private final double taskMs;
  private final double networkCostMs;
  private final double weight;
  private final boolean speedSensitive;
  private final boolean critical;
  private final Locality bestLocality;
  private final double slackMs;

  ExecutionCost(Offer offer, TaskGroup group, Partition partition) {
    Demand demand = offer.demand();
    double estimateMs = offer.claim().estimate().containerMs(demand.role());
    taskMs = Math.max(MIN_TASK_MS, Math.min(MAX_TASK_MS, estimateMs));
    fleet = partition.fleet();
    localitySensitiveMs =
        offer.claim().estimate().keepsContainers() ? Math.min(taskMs, FIRST_TASKS_MS) : taskMs;
    dominantResource = demand.dominantResource();
    weight = offer.claim().weight();
    speedSensitive = demand.role() == Role.WORKER || demand.role() == Role.REDUCE;
    double tasksPerNode =
        demand.role() == Role.REDUCE ? CRITICAL_REDUCES_PER_NODE : CRITICAL_TASKS_PER_NODE;
    critical = speedSensitive && demand.tasks() <= tasksPerNode * partition.nodeCount();
    bestLocality = group.best();
    slackMs = Math.max(0, offer.claim().slackMs());
    boolean isSmallJob =
        demand.tasks() + offer.claim().estimate().runningWorkers() <= SMALL_JOB_MAX_TASKS;
    networkCostMs = isSmallJob ? 0 : NETWORK_SHARE * localitySensitiveMs;
  }

  /** Returns the arc cost of one task on a node of {@code speedClass} at {@code locality}. */
  double computeCostMs(SpeedClass speedClass, Locality locality) {
    double speedWeight =
        critical ? 1 : speedSensitive ? NON_CRITICAL_SPEED_WEIGHT : AM_SPEED_WEIGHT;
    double slowdownMs = taskMs * (Slowdown.of(speedClass.nodeSpeed(), Locality.NODE) - 1);
    return weight
            * (computeLocalityCostMs(speedClass, locality)
                + speedWeight * slowdownMs
                + computePressureCostMs(speedClass))
        + computeFailureCostMs(speedClass);
  }

  /** Whether the job's end depends on this task's own speed. */
  boolean isCritical() {
    return critical;
  }

  /**
   * Returns the cost of starting {@code delayMs} later. Release times are uncertain, so delay
   * beyond the job's slack costs more.
   */
  double computeDelayCostMs(double delayMs) {
    return weight * (DELAY_WEIGHT * delayMs + LATE_DELAY_WEIGHT * Math.max(0, delayMs - slackMs));
  }

  /**
   * Returns how long a task waits before accepting a node of {@code speedClass}, if its failure
   * score exceeds the partition's minimum.
   */
  double computeAvoidanceDelayMs(SpeedClass speedClass) {
    return speedClass.failureScore() == 0
        ? 0
        : (speedClass.failureScore() - fleet.leastTrouble()) * FAILURE_COST_MS;
  }

  private double computeLocalityCostMs(SpeedClass speedClass, Locality locality) {
    return locality.compareTo(bestLocality) <= 0
        ? 0
        : networkCostMs
            + localitySensitiveMs
                * (Slowdown.of(speedClass.nodeSpeed(), locality)
                    - Slowdown.of(speedClass.nodeSpeed(), bestLocality));
  }

  private double computePressureCostMs(SpeedClass speedClass) {
    return speedClass.pressure().hurts(dominantResource) ? PRESSURE_SHARE * taskMs : 0;
  }

  private static double computeFailureCostMs(SpeedClass speedClass) {
    return speedClass.failureScore() * FAILURE_COST_MS;
  }
}
