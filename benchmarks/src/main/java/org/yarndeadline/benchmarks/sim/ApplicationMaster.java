package org.yarndeadline.benchmarks.sim;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttempt;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.benchmarks.workload.Job;
import org.yarndeadline.benchmarks.workload.JobKind;
import org.yarndeadline.benchmarks.workload.JobRole;
import org.yarndeadline.benchmarks.workload.JobStructure;
import org.yarndeadline.benchmarks.workload.RandomStream;
import org.yarndeadline.testkit.am.AmProtocol;
import org.yarndeadline.testkit.am.ContainerSpec;
import org.yarndeadline.testkit.am.SimulatedAm;

/**
 * The life cycle common to all AMs: launch, register, heartbeat, run containers and unregister. One
 * instance serves all attempts of a job, so a new attempt retains the completed tasks.
 */
abstract class ApplicationMaster {
  /** A container that the job has started. */
  static final class LaunchedContainer {
    final Container container;
    final Machine machine;
    final double startSeconds;
    private final Runnable onLost;
    private final List<Processor.Computation> computations = new ArrayList<>(1);

    private LaunchedContainer(
        Container container, Machine machine, double startSeconds, Runnable onLost) {
      this.startSeconds = startSeconds;
      this.container = container;
      this.machine = machine;
      this.onLost = onLost;
    }

    /**
     * Starts a computation of {@code seconds} in the container. It is cancelled if the container
     * completes first.
     */
    void runComputation(double seconds, Runnable onDone) {
      computations.removeIf(earlier -> !earlier.isRunning());
      computations.add(machine.processor.startComputation(seconds, onDone));
    }

    /** Returns the completed fraction of the latest computation. */
    double getProgress() {
      return computations.isEmpty() ? 0 : computations.get(computations.size() - 1).getProgress();
    }
  }

  final Job job;
  final JobStructure jobStructure;
  final SimulationContext context;
  final double submitSeconds;
  private final SimulatedAm<RuntimeException> am;

  private final Map<ContainerId, LaunchedContainer> launchedContainers = new LinkedHashMap<>();

  private final Consumer<JobOutcome> onEnd;
  private final RandomStream blockRandom;
  private @Nullable RMAppAttempt attempt;
  private double amStartSeconds = Double.NaN;
  private double lastActiveSeconds;
  private double lastHeartbeatSeconds;
  private int lostContainers;
  private double lostGigabyteSeconds;
  private boolean tasksDone;
  private boolean ended;

  ApplicationMaster(Job job, SimulationContext context, Consumer<JobOutcome> onEnd) {
    this.job = job;
    this.context = context;
    this.onEnd = onEnd;
    jobStructure = job.structure();
    blockRandom = new RandomStream(context.workload().seed(), "blocks " + job.number());
    am = context.rm().createAm();
    submitSeconds = context.loop().getElapsedSeconds();
    lastActiveSeconds = submitSeconds;
  }

  static ApplicationMaster of(Job job, SimulationContext context, Consumer<JobOutcome> onEnd) {
    return switch (job.structure().kind()) {
      case MAPREDUCE -> new MapReduceApplicationMaster(job, context, onEnd);
      case SPARK -> new FixedSparkApplicationMaster(job, context, onEnd);
      case SPARK_DYNAMIC -> new DynamicSparkApplicationMaster(job, context, onEnd);
      case TEZ -> new TezApplicationMaster(job, context, onEnd);
      case LAUNCHER -> new LauncherApplicationMaster(job, context, onEnd);
      case RIGID -> new RigidApplicationMaster(job, context, onEnd);
    };
  }

  /** Launches or releases the {@code allocated} containers, and updates the requests. */
  abstract void handleAllocation(List<Container> allocated, long headroomMb);

  /** Returns the progress that the AM reports. */
  abstract double getProgress();

  JobOutcome.MapTotals getMapTotals() {
    return JobOutcome.MapTotals.NONE;
  }

  /** Called when an attempt has registered and has unfinished tasks. */
  void onStarted(LaunchedContainer amContainer) {}

  /** Returns whether the job advances although none of its containers computes. */
  boolean isDriverActive() {
    return false;
  }

  /** Called each second while tasks remain, before any heartbeat. */
  void onTick() {}

  /** Returns the maximum interval between heartbeats. Changed requests are sent immediately. */
  double getHeartbeatIntervalSeconds() {
    return JobKind.HEARTBEAT_SECONDS;
  }

  /** Records the work lost when the ResourceManager kills a task's container. */
  void recordKilledWork(LaunchedContainer launchedContainer) {
    recordLostWork(
        context.loop().getElapsedSeconds() - launchedContainer.startSeconds,
        launchedContainer.container.getResource().getMemorySize());
  }

  /** Called when the AM's own container is killed while tasks remain. */
  void onAmKilled() {}

  /** Called when a machine has failed, after its containers were lost. */
  void onMachineFailed(Machine machine) {}

  /** Starts {@code newAttempt} in its allocated AM container. */
  final void launchAttempt(RMAppAttempt newAttempt) {
    attempt = newAttempt;
    if (Double.isNaN(amStartSeconds)) {
      amStartSeconds = context.loop().getElapsedSeconds();
    }
    LaunchedContainer amContainer =
        launchContainer(newAttempt.getMasterContainer(), () -> attempt = null);
    am.launch(newAttempt);
    scheduleForAttempt(
        jobStructure.kind().getStartSeconds(),
        () -> {
          am.register(newAttempt);
          if (tasksDone) {
            finishJob();
          } else {
            onStarted(amContainer);
            lastHeartbeatSeconds = Double.NEGATIVE_INFINITY;
            runHeartbeatLoop();
          }
        });
  }

  /**
   * Called when the ResourceManager kills container {@code id}, which the job may not have
   * launched.
   */
  final void onContainerKilled(ContainerId id) {
    LaunchedContainer launchedContainer = launchedContainers.get(id);
    if (launchedContainer == null) {
      return;
    }
    if (attempt == null || !id.equals(attempt.getMasterContainer().getId())) {
      recordKilledWork(launchedContainer);
    } else if (!tasksDone) {
      onAmKilled();
    }
    killContainer(launchedContainer, ContainerExitStatus.KILLED_BY_RESOURCEMANAGER);
  }

  final void recordLostWork(double seconds, long memoryMb) {
    lostGigabyteSeconds += seconds * memoryMb / 1024;
  }

  /**
   * Returns whether the job is computing, or was submitted or completed a container at or after
   * {@code seconds}.
   */
  final boolean isActiveSince(double seconds) {
    return lastActiveSeconds >= seconds
        || isDriverActive()
        || launchedContainers.values().stream()
            .anyMatch(launchedContainer ->
                launchedContainer.computations.stream().anyMatch(Processor.Computation::isRunning));
  }

  /** Starts a container; {@code onLost} runs if it is killed. */
  final LaunchedContainer launchContainer(Container container, Runnable onLost) {
    var launchedContainer =
        new LaunchedContainer(
            container,
            context.cluster().getMachine(container),
            context.loop().getElapsedSeconds(),
            onLost);
    launchedContainers.put(container.getId(), launchedContainer);
    launchedContainer.machine.launchContainer(container);
    return launchedContainer;
  }

  /** Adds {@code delta}, which may be negative, to the count of requests without locality. */
  final void addRequests(int priority, int memoryMb, int delta) {
    addRequests(priority, 0, memoryMb, Block.NONE, delta);
  }

  /** Adds {@code delta}, which may be negative, to the count of requests near {@code block}. */
  final void addRequests(int priority, long requestId, int memoryMb, Block block, int delta) {
    int vcores =
        Math.clamp(
            jobStructure.executors().vcores(),
            1,
            Math.max(1, context.workload().cluster().nodeVcores()));
    var spec = new ContainerSpec(priority, requestId, Resource.newInstance(memoryMb, vcores), "");
    am.getRequests().addCount(spec, block.getLocations(), delta);
  }

  /** Releases, at the next heartbeat, a container that was never launched. */
  final void releaseContainer(Container container) {
    am.releaseContainer(container.getId());
  }

  final void completeContainer(LaunchedContainer launchedContainer, int exitStatus) {
    if (exitStatus == ContainerExitStatus.SUCCESS) {
      lastActiveSeconds = context.loop().getElapsedSeconds();
    }
    launchedContainers.remove(launchedContainer.container.getId());
    launchedContainer.computations.forEach(Processor.Computation::cancel);
    launchedContainer.machine.completeContainer(launchedContainer.container, exitStatus);
  }

  final void killContainer(LaunchedContainer launchedContainer, int exitStatus) {
    lostContainers++;
    completeContainer(launchedContainer, exitStatus);
    launchedContainer.onLost.run();
  }

  /**
   * Returns the input blocks of the job's next stage. The placement is identical under every
   * scheduler. An elastic cluster reads from an object store, so its blocks have no replicas.
   */
  final List<Block> placeBlocks(int taskCount) {
    List<Machine> machines = context.cluster().getMachines();
    return jobStructure.blocksPerMap() != 0 && context.workload().autoscaling() == null
        ? Stream.generate(() -> Block.placeReplicas(machines, blockRandom))
            .limit(taskCount)
            .toList()
        : Collections.nCopies(taskCount, Block.NONE);
  }

  final double computeMapSeconds(int map, Block block, Machine machine) {
    return jobStructure.getMapStage().seconds().get(map) + startBlockRead(block, machine);
  }

  /** Starts a task's read of {@code block}, and returns the extra task time in seconds. */
  final double startBlockRead(Block block, Machine machine) {
    return context
        .cluster()
        .network
        .startRead(jobStructure.blocksPerMap() * block.getReadPenaltySeconds(machine));
  }

  /** Ends the job, whose last task is done. */
  final void finishJob() {
    tasksDone = true;
    RMAppAttempt current = attempt;
    if (current == null) {
      return;
    }
    ContainerId amContainerId = current.getMasterContainer().getId();
    for (LaunchedContainer launchedContainer : List.copyOf(launchedContainers.values())) {
      if (!launchedContainer.container.getId().equals(amContainerId)) {
        completeContainer(launchedContainer, ContainerExitStatus.SUCCESS);
      }
    }
    scheduleForAttempt(
        JobKind.COMMIT_SECONDS,
        () -> {
          ended = true;
          am.unregister(
              jobStructure.role() == JobRole.FAILED_RUN
                  ? FinalApplicationStatus.FAILED
                  : FinalApplicationStatus.SUCCEEDED);
          onEnd.accept(
              new JobOutcome(
                  job,
                  current.getAppAttemptId().getApplicationId().getId(),
                  submitSeconds,
                  amStartSeconds,
                  context.loop().getElapsedSeconds(),
                  getMapTotals(),
                  lostContainers,
                  lostGigabyteSeconds));
          scheduleForAttempt(
              jobStructure.kind().getLingerSeconds(),
              () ->
                  completeContainer(
                      requireNonNull(launchedContainers.get(amContainerId)),
                      ContainerExitStatus.SUCCESS));
        });
  }

  /** Returns whether the job has ended and has no containers. */
  final boolean isTerminated() {
    return ended && launchedContainers.isEmpty();
  }

  private void runHeartbeatLoop() {
    if (ended) {
      return;
    }
    if (!tasksDone) {
      onTick();
    }
    // Half a second of tolerance for rounding errors.
    double secondsSinceHeartbeat =
        context.loop().getElapsedSeconds() - lastHeartbeatSeconds + JobKind.HEARTBEAT_SECONDS / 2;
    if (secondsSinceHeartbeat >= getHeartbeatIntervalSeconds() || am.hasChanges()) {
      sendHeartbeat();
    }
    scheduleForAttempt(JobKind.HEARTBEAT_SECONDS, this::runHeartbeatLoop);
  }

  private void sendHeartbeat() {
    lastHeartbeatSeconds = context.loop().getElapsedSeconds();
    am.setProgress((float) getProgress());
    AmProtocol.Response response = am.sendHeartbeat();
    if (tasksDone) {
      response.containers().forEach(this::releaseContainer);
    } else {
      handleAllocation(response.containers(), response.headroomMb());
    }
  }

  /**
   * Runs {@code action} after {@code seconds}, unless the current attempt has been killed by then.
   */
  private void scheduleForAttempt(double seconds, Runnable action) {
    RMAppAttempt schedulingAttempt = attempt;
    context
        .loop()
        .schedule(
            seconds,
            () -> {
              if (attempt != null && attempt.equals(schedulingAttempt)) {
                action.run();
              }
            });
  }
}
