package org.yarndeadline.benchmarks.sim;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.yarndeadline.benchmarks.workload.Executors;
import org.yarndeadline.benchmarks.workload.Job;
import org.yarndeadline.benchmarks.workload.JobKind;
import org.yarndeadline.benchmarks.workload.Variant;

/** Runs successive tasks in long-lived containers. Subclasses determine the executor count. */
abstract class ExecutorApplicationMaster extends ApplicationMaster {
  private static final class Executor {
    final LaunchedContainer launchedContainer;
    final Set<TaskGraph.Task> tasks = new LinkedHashSet<>();
    boolean ready;

    /** Whether it has cached data, or shuffle output that no service can serve. */
    boolean storesData;

    double lastBusySeconds;

    Executor(LaunchedContainer launchedContainer) {
      this.launchedContainer = launchedContainer;
    }
  }

  /** A request for one container, with or without a block's locality preference. */
  private record Request(int priority, Block block) {}

  final TaskGraph tasks;
  final Executors executorSettings;
  private final boolean hasShuffleService;
  private final Map<ContainerId, Executor> executors = new LinkedHashMap<>();
  private final List<Request> requests = new ArrayList<>();

  ExecutorApplicationMaster(Job job, SimulationContext context, Consumer<JobOutcome> onEnd) {
    super(job, context, onEnd);
    JobKind kind = jobStructure.kind();
    executorSettings =
        kind == JobKind.SPARK_DYNAMIC
            ? context.sparkDefaults().applyTo(jobStructure.executors())
            : jobStructure.executors();
    hasShuffleService =
        kind == JobKind.TEZ
            || (executorSettings.hasShuffleService()
                && context.workload().variant() != Variant.NO_SHUFFLE_SERVICE);
    tasks =
        new TaskGraph(
            Vertex.createAll(jobStructure.dags(), this::placeBlocks),
            context.loop(),
            new GraphListener());
  }

  /**
   * Returns the target total executor count, given the current {@code executorCount}. Called once
   * per second.
   */
  abstract int computeTargetExecutorCount(int executorCount);

  /** The priority of new requests. */
  abstract int getRequestPriority();

  /** Returns whether requests specify the hosts that store the input. */
  boolean requestsHostLocality() {
    return true;
  }

  @Override
  final void onStarted(LaunchedContainer amContainer) {
    tasks.start();
    advanceGraph();
  }

  @Override
  final boolean isDriverActive() {
    return tasks.hasDelayedStage();
  }

  final boolean hasPendingRequests() {
    return !requests.isEmpty();
  }

  @Override
  final void onTick() {
    executors.values().forEach(this::assignTasks);
    for (Executor executor : executors.values().stream().filter(this::hasTimedOut).toList()) {
      if (executors.size() > executorSettings.min()) {
        executors.remove(executor.launchedContainer.container.getId());
        completeContainer(executor.launchedContainer, ContainerExitStatus.SUCCESS);
      }
    }
    int missingCount = Math.max(0, computeTargetExecutorCount(executors.size()) - executors.size());
    while (requests.size() > missingCount) {
      cancelRequest(requests.size() - 1);
    }
    if (requests.size() < missingCount) {
      requestExecutors(missingCount - requests.size());
    }
  }

  @Override
  final void handleAllocation(List<Container> allocated, long headroomMb) {
    for (Container container : allocated) {
      int requestIndex = findMatchingRequest(container);
      if (requestIndex < 0) {
        releaseContainer(container);
      } else {
        cancelRequest(requestIndex);
        startExecutor(container);
      }
    }
  }

  @Override
  final void recordKilledWork(LaunchedContainer launchedContainer) {
    for (TaskGraph.Task task :
        requireNonNull(executors.get(launchedContainer.container.getId())).tasks) {
      recordLostTask(context.loop().getElapsedSeconds() - task.startSeconds());
    }
  }

  @Override
  final void onMachineFailed(Machine machine) {
    tasks.loseOutput(container -> container.machine.equals(machine), /* includesShuffle= */ true);
  }

  private void recordLostTask(double seconds) {
    recordLostWork(seconds, jobStructure.getMapStage().memoryMb());
  }

  private boolean hasTimedOut(Executor executor) {
    return executor.ready
        && executor.tasks.isEmpty()
        && context.loop().getElapsedSeconds() - executor.lastBusySeconds
            >= executorSettings.getIdleTimeoutSeconds(jobStructure.kind())
        && !executor.storesData;
  }

  private void requestExecutors(int count) {
    List<Block> blocks =
        requestsHostLocality() ? tasks.getPendingBlocks(requests.size() + count) : List.of();
    for (int index = 0; index < count; index++) {
      var request =
          new Request(getRequestPriority(), index < blocks.size() ? blocks.get(index) : Block.NONE);
      requests.add(request);
      addRequests(request.priority(), 0, jobStructure.getExecutorMemoryMb(), request.block(), 1);
    }
  }

  private void cancelRequest(int index) {
    Request request = requests.remove(index);
    addRequests(request.priority(), 0, jobStructure.getExecutorMemoryMb(), request.block(), -1);
  }

  /**
   * Returns the index of the oldest request with the best locality for {@code container}, or -1 if
   * none matches.
   */
  private int findMatchingRequest(Container container) {
    Machine machine = context.cluster().getMachine(container);
    int best = -1;
    double bestSeconds = Double.POSITIVE_INFINITY;
    for (int index = 0; index < requests.size() && bestSeconds > 0; index++) {
      Request request = requests.get(index);
      double seconds = request.block().getReadPenaltySeconds(machine);
      if (request.priority() == container.getPriority().getPriority() && seconds < bestSeconds) {
        best = index;
        bestSeconds = seconds;
      }
    }
    return best;
  }

  private void startExecutor(Container container) {
    var executor =
        new Executor(launchContainer(container, () -> onExecutorLost(container.getId())));
    executors.put(container.getId(), executor);
    executor.launchedContainer.runComputation(
        jobStructure.kind().getExecutorStartSeconds(),
        () -> {
          executor.ready = true;
          executor.lastBusySeconds = context.loop().getElapsedSeconds();
          assignTasks(executor);
        });
  }

  private void onExecutorLost(ContainerId id) {
    Executor executor = requireNonNull(executors.remove(id));
    executor.tasks.forEach(tasks::abortTask);
    if (executor.storesData) {
      tasks.loseOutput(executor.launchedContainer::equals, !hasShuffleService);
    }
  }

  private void assignTasks(Executor executor) {
    while (executor.ready && executor.tasks.size() < jobStructure.executors().slots()) {
      TaskGraph.Task task = tasks.startTask(executor.launchedContainer.machine);
      if (task == null) {
        return;
      }
      executor.tasks.add(task);
      executor.launchedContainer.runComputation(
          computeTaskSeconds(task, executor.launchedContainer.machine),
          () -> onTaskCompleted(executor, task));
    }
  }

  private double computeTaskSeconds(TaskGraph.Task task, Machine machine) {
    Vertex vertex = task.vertex();
    double inputSeconds =
        jobStructure.getFetchSeconds(vertex.dependencies)
            + startBlockRead(vertex.blocks.get(task.index()), machine);
    return vertex.stage.seconds().get(task.index()) + inputSeconds;
  }

  private void onTaskCompleted(Executor executor, TaskGraph.Task task) {
    executor.tasks.remove(task);
    executor.lastBusySeconds = context.loop().getElapsedSeconds();
    executor.storesData |= task.vertex().storesOutputInExecutor(!hasShuffleService);
    context
        .observer()
        .onTaskCompleted(
            job, task.vertex().id, task.index(), task.startSeconds(), executor.lastBusySeconds);
    if (tasks.completeTask(task, executor.launchedContainer)) {
      advanceGraph();
    } else {
      assignTasks(executor);
    }
  }

  private void advanceGraph() {
    if (tasks.isDone()) {
      finishJob();
    } else {
      executors.values().forEach(this::assignTasks);
    }
  }

  private final class GraphListener implements TaskGraph.Listener {
    @Override
    public void onStageSubmitted(Vertex vertex) {
      context.observer().onStageSubmitted(job, vertex.id, context.loop().getElapsedSeconds());
    }

    @Override
    public void onDelayEnded() {
      advanceGraph();
    }

    @Override
    public void onTaskRerun(double previousSeconds) {
      recordLostTask(previousSeconds);
    }
  }
}
