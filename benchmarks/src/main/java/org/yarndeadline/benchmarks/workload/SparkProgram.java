package org.yarndeadline.benchmarks.workload;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;

/** The stage graph of a typical run of one Spark program, which is built by adding to it. */
final class SparkProgram {
  private record StageTemplate(
      int taskCount,
      double taskSeconds,
      double taskSpread,
      Dag.Dependencies dependencies,
      boolean cachesOutput) {
    double getWorkSeconds() {
      return taskCount * taskSeconds;
    }
  }

  /** A query's scans fill this share of its slots for its duration; the other stages add to it. */
  private static final double SCAN_UTILIZATION = 0.45;

  /** The probability that a query has another stage after its branches have been joined. */
  private static final double FURTHER_STAGE_PROBABILITY = 0.3;

  /**
   * A shuffle's tasks over a scan's, such that about as many stages have one task as in the trace.
   */
  private static final double SHUFFLE_TASK_SHARE = 0.3;

  private final List<StageTemplate> stages = new ArrayList<>();
  private final RandomStream random;
  private final int slotMemoryMb;
  private final int parallelism;
  private final Executors executors;

  /** Creates a program with no stages, whose tasks use up to about {@code gigabytes}. */
  SparkProgram(double gigabytes, RandomStream random) {
    this.random = random;
    slotMemoryMb = random.chooseUniform(JobTemplate.SLOT_SIZES_MB);
    parallelism = (int) Math.max(1, gigabytes * 1024 / slotMemoryMb);
    int slots = random.chooseUniform(JobTemplate.SPARK_SLOTS);
    executors =
        new Executors(
            slots,
            random.nextBoolean(JobTemplate.CAPPED_SHARE)
                ? Math.max(1, parallelism / slots)
                : Executors.UNLIMITED);
  }

  /**
   * Adds a query of about {@code seconds}: parallel table scans, each after its broadcasts, and the
   * stages that join them. It starts {@code delaySeconds} after the previous stage has ended.
   */
  SparkProgram addQuery(double seconds, double delaySeconds) {
    double taskSeconds = seconds / random.nextDouble(8, 24);
    // A stage with no task, which stands for the start of the query.
    List<Integer> start = List.of(addStage(0, 0, followLastStage(List.of(), delaySeconds), false));
    List<Double> weights =
        Stream.generate(() -> random.nextLogUniform(1, 10))
            .limit(PublicTraces.sampleScanCount(random))
            .toList();
    double totalWeight = weights.stream().mapToDouble(Double::doubleValue).sum();
    Deque<Integer> unreadStages = new ArrayDeque<>();
    for (double weight : weights) {
      List<Integer> broadcasts = new ArrayList<>(start);
      double broadcastCount = random.nextDouble(0, 2 * PublicTraces.BROADCASTS_PER_SCAN);
      while (broadcasts.size() <= Math.round(broadcastCount)) {
        var afterStart = new Dag.Dependencies(List.of(), start, 0);
        broadcasts.add(addStage(taskSeconds / 4, taskSeconds, afterStart, false));
      }
      unreadStages.add(
          addStage(
              SCAN_UTILIZATION * parallelism * seconds * weight / totalWeight,
              taskSeconds,
              new Dag.Dependencies(List.of(), List.copyOf(broadcasts), 0),
              false));
    }
    do {
      int parentCount =
          Math.min(unreadStages.size(), PublicTraces.sampleShuffleParentCount(random));
      unreadStages.add(
          addShuffleStage(
              Stream.generate(unreadStages::remove).limit(parentCount).toList(), taskSeconds));
    } while (unreadStages.size() > 1
        ? !joinIfDeep(unreadStages, start.getFirst(), taskSeconds)
        : random.nextBoolean(FURTHER_STAGE_PROBABILITY));
    return this;
  }

  /**
   * Adds a scan that is cached, and one pass over it for each of {@code delaysSeconds}. Together
   * they take about {@code seconds}, apart from the delays.
   */
  SparkProgram addCachedPasses(double seconds, List<Double> delaysSeconds) {
    double passSeconds = seconds / (2 + delaysSeconds.size());
    double workSeconds = SCAN_UTILIZATION * parallelism * passSeconds;
    List<Integer> cache =
        List.of(addStage(2 * workSeconds, passSeconds / 2, followLastStage(List.of(), 0), true));
    for (double delaySeconds : delaysSeconds) {
      int pass =
          addStage(workSeconds, passSeconds / 4, followLastStage(cache, delaySeconds), false);
      addShuffleStage(List.of(pass), passSeconds / 4);
    }
    return this;
  }

  /**
   * Generates the tasks of one run. More input means more tasks in a scan, and longer tasks in the
   * other stages.
   *
   * @param scale the factor on the run's work; 1 is typical
   */
  JobStructure generateStructure(double scale, RandomStream runRandom) {
    List<Stage> runStages = new ArrayList<>();
    for (StageTemplate stage : stages) {
      boolean scalesTaskCount =
          stage.taskCount() > 1 && stage.dependencies().dataParents().isEmpty();
      runStages.add(
          new Stage(
              Stage.generateSeconds(
                  scalesTaskCount ? (int) Math.ceil(stage.taskCount() * scale) : stage.taskCount(),
                  stage.taskSeconds() * (scalesTaskCount ? 1 : scale),
                  stage.taskSpread(),
                  runRandom),
              slotMemoryMb,
              stage.cachesOutput()));
    }
    var dag =
        new Dag(
            0, List.copyOf(runStages), stages.stream().map(StageTemplate::dependencies).toList());
    return new JobStructure(
        JobKind.SPARK_DYNAMIC, List.of(dag), executors, JobTemplate.SHUFFLE_SECONDS, 1);
  }

  /** Joins all {@code unreadStages} if the query has reached the size of the trace's largest. */
  private boolean joinIfDeep(Deque<Integer> unreadStages, int firstStage, double taskSeconds) {
    boolean isDeep = stages.size() - firstStage > PublicTraces.MAX_QUERY_STAGE_COUNT;
    if (isDeep) {
      addShuffleStage(List.copyOf(unreadStages), taskSeconds);
    }
    return isDeep;
  }

  private Dag.Dependencies followLastStage(List<Integer> dataParents, double delaySeconds) {
    return new Dag.Dependencies(
        dataParents, stages.isEmpty() ? List.of() : List.of(stages.size() - 1), delaySeconds);
  }

  private int addShuffleStage(List<Integer> parents, double taskSeconds) {
    double inputSeconds =
        parents.stream().mapToDouble(parent -> stages.get(parent).getWorkSeconds()).sum();
    return addStage(
        inputSeconds * PublicTraces.sampleShuffleWorkRatio(random),
        SHUFFLE_TASK_SHARE * taskSeconds,
        Dag.Dependencies.ofData(parents),
        false);
  }

  /**
   * Splits {@code workSeconds} into tasks of at most {@code taskSeconds}, and returns its index.
   */
  private int addStage(
      double workSeconds, double taskSeconds, Dag.Dependencies dependencies, boolean cachesOutput) {
    int taskCount = workSeconds == 0 ? 0 : (int) Math.ceil(workSeconds / taskSeconds);
    stages.add(
        new StageTemplate(
            taskCount,
            workSeconds / Math.max(1, taskCount),
            PublicTraces.sampleTaskSpread(random),
            dependencies,
            cachesOutput));
    return stages.size() - 1;
  }
}
