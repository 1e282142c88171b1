package org.yarndeadline.benchmarks.suite;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fifo.FifoScheduler;
import org.yarndeadline.DeadlineScheduler;
import org.yarndeadline.benchmarks.EnumNames;
import org.yarndeadline.benchmarks.baseline.EarliestDeadlineOrder;
import org.yarndeadline.benchmarks.baseline.GuardedFifoScheduler;
import org.yarndeadline.benchmarks.sim.HeartbeatMode;
import org.yarndeadline.benchmarks.sim.JobOutcome;
import org.yarndeadline.benchmarks.sim.Observer;
import org.yarndeadline.benchmarks.sim.Simulation;
import org.yarndeadline.benchmarks.workload.FairAllocations;
import org.yarndeadline.benchmarks.workload.JobStructure;
import org.yarndeadline.benchmarks.workload.QueueNode;
import org.yarndeadline.benchmarks.workload.QueuePlan;
import org.yarndeadline.benchmarks.workload.Workload;

/** A scheduler under comparison, with its tuning. */
public enum SchedulerUnderTest {
  /** The operator's scheduler as it is configured, or else CapacityScheduler with its defaults. */
  CURRENT,
  FIFO,
  CAPACITY_FIFO,
  CAPACITY_FAIR,
  CAPACITY_EDF,
  /** Capacity with fair ordering, tuned for locality; the others are tuned for late jobs. */
  CAPACITY_LOCAL,
  FAIR,
  CAPACITY_FAIR_PREEMPT,
  CAPACITY_EDF_PREEMPT,
  /** Jobs with a deadline have a higher priority, and preempt inside and between queues. */
  CAPACITY_EXPERT,
  FAIR_PREEMPT,
  DEADLINE,
  DEADLINE_PREEMPT;

  /** Asynchronous scheduling needs threads and the wall clock, so it is disabled in every run. */
  public static final String ASYNC_SCHEDULING_KEY =
      QueuePlan.PREFIX + "schedule-asynchronously.enable";

  private static final String PREEMPTION_PREFIX =
      "yarn.resourcemanager.monitor.capacity.preemption.";

  /**
   * CapacityScheduler's inter-queue preemption. Executors are long-lived, so the whole excess is
   * preempted.
   */
  private static final Map<String, String> INTER_QUEUE_PREEMPTION =
      Map.of(
          YarnConfiguration.RM_SCHEDULER_ENABLE_MONITORS,
          "true",
          PREEMPTION_PREFIX + "natural_termination_factor",
          "1");

  /** Jobs with a deadline get a higher priority, and preempt others in their own queue. */
  private static final Map<String, String> PRIORITY_PREEMPTION =
      Map.of(
          Simulation.DEADLINE_PRIORITY_KEY,
          "true",
          PREEMPTION_PREFIX + "intra-queue-preemption.enabled",
          "true",
          PREEMPTION_PREFIX + "intra-queue-preemption.preemption-order-policy",
          "priority_first");

  /** A legacy auto-created queue accepts a job only through a mapping rule. */
  private static final Map<String, String> SPECIFIED_QUEUE_MAPPING =
      Map.of(
          QueuePlan.PREFIX + "mapping-rule-format",
          "json",
          QueuePlan.PREFIX + "queue-mappings-override.enable",
          "true",
          QueuePlan.PREFIX + "mapping-rule-json",
          """
          {"rules": [{"type": "user", "matches": "*", "policy": "specified", "create": true}]}\
          """);

  private static final String MAX_ASSIGNMENTS_KEY =
      "per-node-heartbeat.maximum-container-assignments";

  /**
   * The scheduling opportunities that a job skips for locality. The module's README lists the
   * values tested.
   */
  private static final String LONG_LOCALITY_DELAY = "100";

  @Override
  public String toString() {
    return EnumNames.toKebabCase(this);
  }

  /** Returns whether this is the deadline scheduler, as opposed to a baseline. */
  public boolean isDeadlineScheduler() {
    return this == DEADLINE || this == DEADLINE_PREEMPT;
  }

  public boolean usesPreemption() {
    return switch (this) {
      case CAPACITY_FAIR_PREEMPT,
          CAPACITY_EDF_PREEMPT,
          CAPACITY_EXPERT,
          FAIR_PREEMPT,
          DEADLINE_PREEMPT ->
          true;
      case CURRENT,
          FIFO,
          CAPACITY_FIFO,
          CAPACITY_FAIR,
          CAPACITY_EDF,
          CAPACITY_LOCAL,
          FAIR,
          DEADLINE ->
          false;
    };
  }

  /** Runs {@code workload} without an observer. */
  public List<JobOutcome> run(Workload workload, Map<String, String> overrides) throws IOException {
    return run(workload, overrides, HeartbeatMode.selectForWorkload(workload), (seconds, rm) -> {});
  }

  /**
   * Runs a workload.
   *
   * @param overrides Hadoop or plugin settings, which take precedence over the tuning and the queue
   *     configuration
   */
  public List<JobOutcome> run(
      Workload workload,
      Map<String, String> overrides,
      HeartbeatMode heartbeatMode,
      Observer observer)
      throws IOException {
    Map<String, String> effectiveOverrides = new HashMap<>(overrides);
    if (workload.jobs().stream().anyMatch(job -> job.structure().hasFineSizes())) {
      effectiveOverrides.putIfAbsent(
          YarnConfiguration.RM_SCHEDULER_MINIMUM_ALLOCATION_MB,
          String.valueOf(JobStructure.FINE_STEP_MB));
      effectiveOverrides.putIfAbsent(
          "yarn.resource-types.memory-mb.increment-allocation",
          String.valueOf(JobStructure.FINE_STEP_MB));
    }
    return runWithSettings(
        workload.queues(),
        workload.cluster().nodeMemoryMb(),
        effectiveOverrides,
        settings -> Simulation.run(workload, settings, heartbeatMode, observer));
  }

  /**
   * Calls {@code action} with this scheduler's settings. Temporary files that they refer to exist
   * until it returns.
   */
  public <T> T runWithSettings(
      QueuePlan plan,
      int nodeMemoryMb,
      Map<String, String> overrides,
      Function<Map<String, String>, T> action)
      throws IOException {
    Map<String, String> settings = new HashMap<>(plan.settings());
    // A queue that is stopped now was running when its recorded jobs ran.
    settings.keySet().removeIf(key -> key.startsWith(QueuePlan.PREFIX) && key.endsWith(".state"));
    settings.putAll(overrides);
    QueuePlan queues =
        overrides.keySet().stream()
                .anyMatch(key -> key.startsWith(QueuePlan.PREFIX + QueuePlan.ROOT))
            ? new QueuePlan(Map.copyOf(settings))
            : plan;
    settings.put(
        YarnConfiguration.RM_SCHEDULER_MAXIMUM_ALLOCATION_MB, String.valueOf(nodeMemoryMb));
    settings.put(ASYNC_SCHEDULING_KEY, "false");
    if (queues.root().streamSubtree().anyMatch(QueueNode::createsChildren)) {
      settings.putAll(SPECIFIED_QUEUE_MAPPING);
    }
    if (this != CURRENT) {
      // Locality delay makes jobs late, so CapacityScheduler baselines use it only if configured
      // to.
      settings.putIfAbsent(QueuePlan.PREFIX + "node-locality-delay", "-1");
    }
    settings.putAll(buildTuning(queues));
    settings.putAll(overrides);
    String siteAllocations = this == CURRENT ? settings.get(QueuePlan.FAIR_ALLOCATIONS_KEY) : null;
    return FairAllocations.runWithFile(
        siteAllocations != null ? siteAllocations : FairAllocations.buildXml(queues),
        settings,
        action);
  }

  private Map<String, String> buildTuning(QueuePlan queues) {
    return switch (this) {
      case CURRENT -> {
        Class<?> scheduler = queues.getSchedulerClass();
        yield scheduler == FifoScheduler.class
            ? FIFO.buildTuning(queues)
            : Map.of(YarnConfiguration.RM_SCHEDULER, scheduler.getName());
      }
      case FIFO -> Map.of(YarnConfiguration.RM_SCHEDULER, GuardedFifoScheduler.class.getName());
      case CAPACITY_FIFO -> buildCapacitySettings(queues, "fifo", Map.of());
      case CAPACITY_FAIR -> buildCapacitySettings(queues, "fair", Map.of());
      case CAPACITY_LOCAL ->
          buildCapacitySettings(
              queues,
              "fair",
              Map.of(
                  "node-locality-delay",
                  LONG_LOCALITY_DELAY,
                  "rack-locality-additional-delay",
                  LONG_LOCALITY_DELAY,
                  MAX_ASSIGNMENTS_KEY,
                  "1"));
      case CAPACITY_EDF ->
          buildCapacitySettings(
              queues, EarliestDeadlineOrder.class.getName(), Map.of(MAX_ASSIGNMENTS_KEY, "1"));
      case FAIR ->
          Map.of(
              YarnConfiguration.RM_SCHEDULER,
              FairScheduler.class.getName(),
              "yarn.scheduler.fair.assignmultiple",
              "true");
      case DEADLINE ->
          Map.of(
              YarnConfiguration.RM_SCHEDULER,
              DeadlineScheduler.class.getName(),
              "yarn.scheduler.deadline.round.inline",
              "true",
              "yarn.scheduler.deadline.mode",
              "schedule");
      case CAPACITY_FAIR_PREEMPT ->
          mergeSettings(CAPACITY_FAIR.buildTuning(queues), INTER_QUEUE_PREEMPTION);
      case CAPACITY_EDF_PREEMPT ->
          mergeSettings(
              CAPACITY_EDF.buildTuning(queues), INTER_QUEUE_PREEMPTION, PRIORITY_PREEMPTION);
      case CAPACITY_EXPERT ->
          mergeSettings(
              CAPACITY_FIFO.buildTuning(queues), INTER_QUEUE_PREEMPTION, PRIORITY_PREEMPTION);
      case FAIR_PREEMPT ->
          mergeSettings(FAIR.buildTuning(queues), Map.of("yarn.scheduler.fair.preemption", "true"));
      case DEADLINE_PREEMPT ->
          mergeSettings(
              DEADLINE.buildTuning(queues), Map.of("yarn.scheduler.deadline.preemption", "true"));
    };
  }

  /** A later map's value replaces an earlier's. */
  @SafeVarargs
  private static Map<String, String> mergeSettings(Map<String, String>... parts) {
    Map<String, String> settings = new HashMap<>();
    for (Map<String, String> part : parts) {
      settings.putAll(part);
    }
    return settings;
  }

  private static Map<String, String> buildCapacitySettings(
      QueuePlan queues, String orderingPolicy, Map<String, String> extraSettings) {
    Map<String, String> settings = new HashMap<>();
    settings.put(YarnConfiguration.RM_SCHEDULER, CapacityScheduler.class.getName());

    extraSettings.forEach((key, value) -> settings.put(QueuePlan.PREFIX + key, value));
    for (QueueNode queue : queues.root().streamSubtree().toList()) {
      String prefix = QueuePlan.PREFIX + queue.path();
      if (queue.createsChildren()) {
        settings.put(prefix + ".leaf-queue-template.ordering-policy", orderingPolicy);
        settings.put(
            prefix + ".auto-queue-creation-v2.leaf-template.ordering-policy", orderingPolicy);
      } else if (queue.children().isEmpty()) {
        settings.put(prefix + ".ordering-policy", orderingPolicy);
      }
    }
    return settings;
  }
}
