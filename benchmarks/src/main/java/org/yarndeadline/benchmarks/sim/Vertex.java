package org.yarndeadline.benchmarks.sim;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.yarndeadline.benchmarks.workload.Dag;
import org.yarndeadline.benchmarks.workload.Stage;
import org.yarndeadline.testkit.am.PendingTasks;

/** The state of one stage in a {@link TaskGraph}. */
final class Vertex {
  /** The index of the stage among all those of its job. */
  final int id;

  final Stage stage;
  final Dag.Dependencies dependencies;

  /** The length of the longest chain of stages whose output it needs. */
  final int depth;

  /** The time from the end of its last parent to its submission. */
  final double delaySeconds;

  /** All stages of its DAG. */
  final List<Vertex> dagVertices;

  final List<Block> blocks;
  final PendingTasks pendingTasks;
  private final List<Vertex> inputs;
  private final List<Vertex> children = new ArrayList<>();
  private final int parentCount;

  /** The container that produced each task's output, for tasks whose output exists. */
  private final Map<Integer, ApplicationMaster.LaunchedContainer> outputs = new LinkedHashMap<>();

  /** The duration of each task's last completed attempt. */
  private final double[] previousSeconds;

  private int endedParentCount;
  private boolean hasReaders;

  /** Creates the next stage of {@code dag}. Its roots follow {@code previousVertices}. */
  private Vertex(
      int id,
      Dag dag,
      List<Vertex> dagVertices,
      List<Vertex> previousVertices,
      IntFunction<List<Block>> blockFactory) {
    this.id = id;
    this.dagVertices = dagVertices;
    stage = dag.stages().get(dagVertices.size());
    dependencies = dag.dependencies().get(dagVertices.size());
    inputs = dependencies.dataParents().stream().map(dagVertices::get).toList();
    depth = inputs.stream().mapToInt(input -> input.depth + 1).max().orElse(0);
    boolean startsDag = dependencies.getAllParents().isEmpty();
    delaySeconds = dependencies.delaySeconds() + (startsDag ? dag.idleSeconds() : 0);
    List<Vertex> parents =
        startsDag
            ? previousVertices
            : dependencies.getAllParents().stream().map(dagVertices::get).toList();
    parentCount = parents.size();
    List<Block> taskBlocks =
        inputs.isEmpty()
            ? blockFactory.apply(stage.getTaskCount())
            : Collections.nCopies(stage.getTaskCount(), Block.NONE);
    blocks = taskBlocks;
    pendingTasks = new PendingTasks(task -> taskBlocks.get(task).getLocations());
    IntStream.range(0, stage.getTaskCount()).forEach(pendingTasks::add);
    previousSeconds = new double[stage.getTaskCount()];
    parents.forEach(parent -> parent.children.add(this));
    inputs.forEach(input -> input.hasReaders = true);
  }

  /**
   * Returns the stages of all {@code dags}, which run one after another.
   *
   * @param blockFactory returns the input of a stage that reads no other stage, given its task
   *     count
   */
  static List<Vertex> createAll(List<Dag> dags, IntFunction<List<Block>> blockFactory) {
    List<Vertex> vertices = new ArrayList<>();
    List<Vertex> previousVertices = List.of();
    for (Dag dag : dags) {
      List<Vertex> dagVertices = new ArrayList<>();
      while (dagVertices.size() < dag.stages().size()) {
        vertices.add(new Vertex(vertices.size(), dag, dagVertices, previousVertices, blockFactory));
        dagVertices.add(vertices.getLast());
      }
      previousVertices = dagVertices;
    }
    return vertices;
  }

  boolean isRoot() {
    return parentCount == 0;
  }

  boolean isComplete() {
    return outputs.size() == stage.getTaskCount();
  }

  double getProgress() {
    return isComplete() ? 1 : (double) outputs.size() / stage.getTaskCount();
  }

  /** Returns whether its output is cached, or is shuffle output and {@code includesShuffle}. */
  boolean storesOutputInExecutor(boolean includesShuffle) {
    return stage.cachesOutput() || (includesShuffle && hasReaders);
  }

  List<Vertex> getIncompleteInputs() {
    return inputs.stream().filter(input -> !input.isComplete()).toList();
  }

  /** Records that this stage has ended, and returns the stages that no longer wait for a parent. */
  List<Vertex> releaseChildren() {
    children.forEach(child -> child.endedParentCount++);
    return children.stream().filter(child -> child.endedParentCount == child.parentCount).toList();
  }

  void addOutput(int task, ApplicationMaster.LaunchedContainer container, double seconds) {
    outputs.put(task, container);
    previousSeconds[task] = seconds;
  }

  /** Returns the duration of the attempt whose output was lost, once; otherwise 0. */
  double pullPreviousSeconds(int task) {
    double seconds = previousSeconds[task];
    previousSeconds[task] = 0;
    return seconds;
  }

  void dropOutputs(Predicate<ApplicationMaster.LaunchedContainer> isLost) {
    for (int task : List.copyOf(outputs.keySet())) {
      if (isLost.test(requireNonNull(outputs.get(task)))) {
        outputs.remove(task);
        pendingTasks.add(task);
      }
    }
  }

  void reset() {
    dropOutputs(_ -> true);
    endedParentCount = 0;
  }
}
