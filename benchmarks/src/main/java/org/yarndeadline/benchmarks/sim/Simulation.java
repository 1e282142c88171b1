package org.yarndeadline.benchmarks.sim;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttempt;
import org.yarndeadline.benchmarks.InputException;
import org.yarndeadline.benchmarks.ResourceManagerFactory;
import org.yarndeadline.benchmarks.baseline.EarliestDeadlineOrder;
import org.yarndeadline.benchmarks.workload.AutoscalingPolicy;
import org.yarndeadline.benchmarks.workload.Job;
import org.yarndeadline.benchmarks.workload.SparkDefaults;
import org.yarndeadline.benchmarks.workload.Workload;
import org.yarndeadline.testkit.rm.Submission;
import org.yarndeadline.testkit.rm.VirtualResourceManager;

/** One run of a workload under one scheduler. The same input always gives the same outcome. */
public final class Simulation {
  /** If true, users submit each job that has a deadline at a higher priority. */
  public static final String DEADLINE_PRIORITY_KEY = "benchmarks.deadline-priority";

  /** The default of {@code yarn.scheduler.fair.update-interval-ms}. */
  private static final double UPDATE_SECONDS = 0.5;

  /**
   * A run in which jobs are pending and no task computes for this long is considered deadlocked.
   */
  private static final double STALL_TIMEOUT_SECONDS = 7200;

  /** The maximum number of stalled jobs listed in the one-line error message. */
  private static final int MAX_REPORTED_JOBS = 10;

  private final Workload workload;
  private final EventLoop loop = new EventLoop();

  /** By the sequence number of the application id, which follows the order of submission. */
  private final Map<Integer, ApplicationMaster> ams = new TreeMap<>();

  private final List<JobOutcome> outcomes = new ArrayList<>();

  private final BlockedStages blockedStages;
  private int applicationCount;

  /** 1 if jobs with a deadline outrank others of the same recorded priority; otherwise 0. */
  private final int deadlinePriority;

  private final SparkDefaults sparkDefaults;

  private Simulation(Workload workload, Map<String, String> settings) {
    deadlinePriority = Boolean.parseBoolean(settings.get(DEADLINE_PRIORITY_KEY)) ? 1 : 0;
    sparkDefaults = SparkDefaults.parse(settings);
    this.workload = workload;
    blockedStages = new BlockedStages(workload.jobs());
  }

  /**
   * Runs until every job has ended, and returns their outcomes in the workload's order.
   *
   * @param settings the ResourceManager configuration, which selects the scheduler
   */
  public static List<JobOutcome> run(
      Workload workload,
      Map<String, String> settings,
      HeartbeatMode heartbeatMode,
      Observer observer) {
    var simulation = new Simulation(workload, settings);
    Map<String, String> effectiveSettings = new HashMap<>(settings);
    effectiveSettings.putIfAbsent(
        YarnConfiguration.MAX_CLUSTER_LEVEL_APPLICATION_PRIORITY,
        String.valueOf(
            workload.jobs().stream().mapToInt(simulation::computePriority).max().orElse(0)));
    if (workload.cluster().nodeVcores() > 0) {
      effectiveSettings.put(
          YarnConfiguration.RM_SCHEDULER_MAXIMUM_ALLOCATION_VCORES,
          String.valueOf(workload.cluster().nodeVcores()));
    }
    // A full node sends no heartbeats between load samples, and must not be skipped as
    // unresponsive.
    effectiveSettings.putIfAbsent(
        YarnConfiguration.SCHEDULER_SKIP_NODE_MULTIPLIER,
        String.valueOf(heartbeatMode.getHeartbeatsPerSample() + 1));
    try (var rm =
        ResourceManagerFactory.start(effectiveSettings, simulation.loop, simulation::launchAm)) {
      return simulation.runOn(rm, heartbeatMode, observer);
    }
  }

  private List<JobOutcome> runOn(
      VirtualResourceManager rm, HeartbeatMode heartbeatMode, Observer observer) {
    var cluster =
        new Cluster(
            workload,
            loop,
            rm,
            heartbeatMode,
            this::onContainerKilled,
            machine -> ams.values().forEach(am -> am.onMachineFailed(machine)));
    var context = new SimulationContext(workload, loop, rm, cluster, sparkDefaults, observer);
    for (Job job : workload.jobs()) {
      if (job.stage() == null || job.stage().parents().isEmpty()) {
        loop.schedule(job.submitSeconds(), () -> submitJob(job, context));
      }
    }
    loop.schedulePeriodic(UPDATE_SECONDS, rm::updateScheduler);
    rm.getPreemption()
        .ifPresent(preemption ->
            loop.schedulePeriodic(
                preemption.getIntervalSeconds(),
                () -> {
                  preemption.run();
                  rm.drainEvents();
                }));
    loop.schedulePeriodic(
        1,
        () -> {
          ams.values().removeIf(ApplicationMaster::isTerminated);
          observer.onTick(loop.getElapsedSeconds(), rm);
        });
    AutoscalingPolicy policy = workload.autoscaling();
    if (policy != null) {
      var autoscaler =
          new Autoscaler(
              policy,
              cluster.getMachines(),
              workload.cluster().nodeMemoryMb(),
              loop,
              rm.getScheduler().getRootQueueMetrics());
      loop.schedulePeriodic(
          1,
          () -> {
            autoscaler.onTick();
            observer.onNodeHoursBilled(autoscaler.getNodeHours());
          });
    }
    loop.schedulePeriodic(STALL_TIMEOUT_SECONDS, this::checkProgress);
    while (outcomes.size() < workload.jobs().size() || !ams.isEmpty()) {
      loop.runNext();
    }
    outcomes.sort(Comparator.comparingInt(outcome -> outcome.job().number()));
    return outcomes;
  }

  private void submitJob(Job job, SimulationContext context) {
    ams.put(
        ++applicationCount,
        ApplicationMaster.of(job, context, outcome -> onJobFinished(outcome, context)));
    Instant deadline = job.getDeclaredDeadline();
    try {
      context
          .rm()
          .submitOrThrow(
              new Submission(
                  applicationCount,
                  job.name(),
                  job.structure().kind().getApplicationType(),
                  job.user(),
                  job.queue(),
                  job.buildTags(),
                  job.structure().amMemoryMb(),
                  computePriority(job),
                  "",
                  deadline == null
                      ? Map.of()
                      : Map.of(
                          EarliestDeadlineOrder.DEADLINE_PROPERTY,
                          String.valueOf(deadline.toEpochMilli()))));
    } catch (YarnException e) {
      throw new InputException("Job " + job.number() + " was rejected: " + e.getMessage());
    }
  }

  private int computePriority(Job job) {
    return job.getPriority() * (1 + deadlinePriority)
        + (job.getDeclaredDeadline() == null ? 0 : deadlinePriority);
  }

  private void onJobFinished(JobOutcome outcome, SimulationContext context) {
    outcomes.add(outcome);
    for (Job next : blockedStages.releaseDependents(outcome.job())) {
      loop.schedule(requireNonNull(next.stage()).gapSeconds(), () -> submitJob(next, context));
    }
  }

  private void launchAm(RMAppAttempt attempt) {
    ApplicationMaster am =
        requireNonNull(ams.get(attempt.getAppAttemptId().getApplicationId().getId()));
    loop.schedule(0, () -> am.launchAttempt(attempt));
  }

  private void onContainerKilled(ContainerId id) {
    ApplicationMaster am = ams.get(id.getApplicationAttemptId().getApplicationId().getId());
    if (am != null) {
      am.onContainerKilled(id);
    }
  }

  private void checkProgress() {
    double since = loop.getElapsedSeconds() - STALL_TIMEOUT_SECONDS;
    if (!ams.isEmpty() && ams.values().stream().noneMatch(am -> am.isActiveSince(since))) {
      throw new InputException(
          "No task has run for two simulated hours, so these jobs will never end: "
              + ams.values().stream().map(am -> am.job.number()).limit(MAX_REPORTED_JOBS).toList()
              + ". Check that the queues' limits allow their containers to be allocated.");
    }
  }
}
