package org.yarndeadline.benchmarks.sim;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The tasks of a Spark or Tez job: which are runnable, and where each output is stored. A stage is
 * submitted after its parents have ended. Lost output is recomputed when a task needs it.
 */
final class TaskGraph {
  /** One attempt at a task. */
  record Task(Vertex vertex, int index, double startSeconds) {}

  /** Receives the changes that do not follow from a call by the AM. */
  interface Listener {
    void onStageSubmitted(Vertex vertex);

    /** Called when a delay has ended, so that tasks may be runnable or the job may be done. */
    void onDelayEnded();

    /** Called with a task's previous duration when it restarts after its output was lost. */
    void onTaskRerun(double previousSeconds);
  }

  private final List<Vertex> vertices;
  private final EventLoop loop;
  private final Listener listener;

  /** The stages that have been submitted and have not ended, oldest first. */
  private final Set<Vertex> activeVertices = new LinkedHashSet<>();

  /** Null after a change. */
  private @Nullable List<Vertex> runnableVertices;

  private int endedVertexCount;
  private int runningCount;
  private int delayedVertexCount;

  /** Invalidates the delays of an earlier start. */
  private int generation;

  TaskGraph(List<Vertex> vertices, EventLoop loop, Listener listener) {
    this.vertices = vertices;
    this.loop = loop;
    this.listener = listener;
  }

  /** Submits the stages that have no parents, unless the graph has already started. */
  void start() {
    if (endedVertexCount + delayedVertexCount + activeVertices.size() == 0) {
      vertices.stream().filter(Vertex::isRoot).forEach(this::submitAfterDelay);
    }
  }

  /** Discards all output, so that the next {@link #start} begins with the first stage. */
  void reset() {
    vertices.forEach(Vertex::reset);
    activeVertices.clear();
    runnableVertices = null;
    endedVertexCount = 0;
    delayedVertexCount = 0;
    generation++;
  }

  /** Returns the number of tasks that can start now. */
  int getRunnableCount() {
    int count = 0;
    for (Vertex vertex : getRunnableVertices()) {
      count += vertex.pendingTasks.size();
    }
    return count;
  }

  int getRunningCount() {
    return runningCount;
  }

  /** Returns the depth of the stage whose tasks start next, or 0 if there is none. */
  int getRunnableDepth() {
    return getRunnableVertices().isEmpty() ? 0 : getRunnableVertices().getFirst().depth;
  }

  /** Returns the input blocks of the newest runnable tasks, at most {@code count}. */
  List<Block> getPendingBlocks(int count) {
    return getRunnableVertices().stream()
        .flatMap(vertex -> vertex.pendingTasks.getNewest(count).stream().map(vertex.blocks::get))
        .limit(count)
        .toList();
  }

  /** Returns the mean completed fraction of the current DAG's stages; 0 between two DAGs. */
  double getDagProgress() {
    return activeVertices.isEmpty()
        ? 0
        : activeVertices.iterator().next().dagVertices.stream()
            .mapToDouble(Vertex::getProgress)
            .average()
            .orElse(0);
  }

  boolean isDone() {
    return endedVertexCount == vertices.size();
  }

  /** Returns whether the driver is working, or is waiting for its user, before a stage. */
  boolean hasDelayedStage() {
    return delayedVertexCount > 0;
  }

  /**
   * Starts the task with the best locality on {@code machine} in the oldest runnable stage. Returns
   * null if no task is runnable.
   */
  @Nullable Task startTask(Machine machine) {
    if (getRunnableVertices().isEmpty()) {
      return null;
    }
    Vertex vertex = getRunnableVertices().getFirst();
    int index =
        vertex.pendingTasks.removeNearest(machine.node.getHostName(), machine.node.getRackName());
    listener.onTaskRerun(vertex.pullPreviousSeconds(index));
    runningCount++;
    runnableVertices = null;
    return new Task(vertex, index, loop.getElapsedSeconds());
  }

  /** Records the completion of {@code task}, and returns whether its stage is complete. */
  boolean completeTask(Task task, ApplicationMaster.LaunchedContainer container) {
    Vertex vertex = task.vertex();
    runningCount--;
    runnableVertices = null;
    vertex.addOutput(task.index(), container, loop.getElapsedSeconds() - task.startSeconds());
    endIfComplete(vertex);
    return vertex.isComplete();
  }

  /** Requeues a task that did not complete. */
  void abortTask(Task task) {
    runningCount--;
    runnableVertices = null;
    task.vertex().pendingTasks.add(task.index());
  }

  /**
   * Discards the cached output of the containers that match {@code isLost}, and their shuffle
   * output if {@code includesShuffle} is true.
   */
  void loseOutput(Predicate<ApplicationMaster.LaunchedContainer> isLost, boolean includesShuffle) {
    for (Vertex vertex : vertices) {
      if (vertex.storesOutputInExecutor(includesShuffle)) {
        vertex.dropOutputs(isLost);
      }
    }
    runnableVertices = null;
  }

  private void submitAfterDelay(Vertex vertex) {
    if (vertex.delaySeconds == 0) {
      submit(vertex);
      return;
    }
    delayedVertexCount++;
    int schedulingGeneration = generation;
    loop.schedule(
        vertex.delaySeconds,
        () -> {
          if (schedulingGeneration == generation) {
            delayedVertexCount--;
            submit(vertex);
            listener.onDelayEnded();
          }
        });
  }

  private void submit(Vertex vertex) {
    activeVertices.add(vertex);
    runnableVertices = null;
    listener.onStageSubmitted(vertex);
    endIfComplete(vertex);
  }

  private void endIfComplete(Vertex vertex) {
    if (vertex.isComplete() && activeVertices.remove(vertex)) {
      endedVertexCount++;
      vertex.releaseChildren().forEach(this::submitAfterDelay);
    }
  }

  private List<Vertex> getRunnableVertices() {
    if (runnableVertices == null) {
      List<Vertex> runnable = new ArrayList<>();
      Set<Vertex> visited = new HashSet<>();
      Deque<Vertex> neededVertices = new ArrayDeque<>(activeVertices);
      while (!neededVertices.isEmpty()) {
        Vertex vertex = neededVertices.remove();
        if (vertex.pendingTasks.size() > 0 && visited.add(vertex)) {
          List<Vertex> missingInputs = vertex.getIncompleteInputs();
          missingInputs.forEach(neededVertices::addFirst);
          if (missingInputs.isEmpty()) {
            runnable.add(vertex);
          }
        }
      }
      runnableVertices = runnable;
    }
    return runnableVertices;
  }
}
