package org.yarndeadline.benchmarks.workload;

import java.io.Serializable;
import java.util.Collections;
import java.util.List;

/**
 * The work in a job. A MapReduce job has one DAG of one or two stages, a rigid job has one stage,
 * and a launcher has one task.
 *
 * @param shuffleSeconds how long a task of a later stage takes to fetch its input, once all exists
 * @param blocksPerMap how much of an HDFS block each map reads, from 0 (no locality) to 1
 */
public record JobStructure(
    JobKind kind,
    List<Dag> dags,
    Executors executors,
    double shuffleSeconds,
    double blocksPerMap,
    int amMemoryMb,
    JobRole role)
    implements Demand, Serializable {
  /** A recorded job's containers are sized in these steps, to add up to the memory that it used. */
  public static final int FINE_STEP_MB = 256;

  /** The time from one map's end to the start of a map that is requested at that moment. */
  static final double LIMITED_MAP_GAP_SECONDS = 2;

  /** Creates a batch job with an AM of the default size. */
  public JobStructure(
      JobKind kind,
      List<Dag> dags,
      Executors executors,
      double shuffleSeconds,
      double blocksPerMap) {
    this(kind, dags, executors, shuffleSeconds, blocksPerMap, JobKind.AM_MEMORY_MB, JobRole.BATCH);
  }

  public JobStructure withRole(JobRole newRole) {
    return new JobStructure(
        kind, dags, executors, shuffleSeconds, blocksPerMap, amMemoryMb, newRole);
  }

  /** Returns a run that fails after about {@code fraction} of the stages of its first DAG. */
  JobStructure failAt(double fraction) {
    Dag dag = dags.getFirst();
    return new JobStructure(
        kind,
        List.of(dag.truncate(1 + (int) (fraction * (dag.stages().size() - 1)))),
        executors,
        shuffleSeconds,
        blocksPerMap,
        amMemoryMb,
        JobRole.FAILED_RUN);
  }

  /** Returns how long a task of a stage with {@code dependencies} reads shuffle output. */
  public double getFetchSeconds(Dag.Dependencies dependencies) {
    return dependencies.dataParents().isEmpty() ? 0 : shuffleSeconds;
  }

  /** Returns the time in which a session waits for its user; 0 for any other job. */
  public double computePauseSeconds() {
    return role != JobRole.SESSION
        ? 0
        : dags.stream()
            .flatMap(dag -> dag.dependencies().stream())
            .mapToDouble(Dag.Dependencies::delaySeconds)
            .sum();
  }

  /** Returns whether YARN's default minimum allocation of 1 GB would round its containers up. */
  public boolean hasFineSizes() {
    return amMemoryMb % 1024 != 0 || (blocksPerMap == 0 && getExecutorMemoryMb() % 1024 != 0);
  }

  /** A job of one or two stages. */
  public JobStructure(
      JobKind kind, Stage maps, Stage reduces, double shuffleSeconds, double blocksPerMap) {
    this(
        kind,
        List.of(new Dag(0, reduces.getTaskCount() == 0 ? List.of(maps) : List.of(maps, reduces))),
        Executors.createDefault(kind, maps.getTaskCount()),
        shuffleSeconds,
        blocksPerMap);
  }

  /** The job's first stage, which is the one that reads blocks. */
  public Stage getMapStage() {
    return dags.getFirst().stages().getFirst();
  }

  /** The stage that follows the maps, if any. */
  public Stage getReduceStage() {
    List<Stage> stages = dags.getFirst().stages();
    return stages.size() > 1 ? stages.get(1) : Stage.NONE;
  }

  public int getExecutorMemoryMb() {
    // A recorded executor's size need not be a multiple of its slot count.
    return Math.ceilDiv(getMapStage().memoryMb() * executors.slots(), FINE_STEP_MB) * FINE_STEP_MB;
  }

  /** The job's biggest container, apart from its AM. */
  public int getLargestContainerMb() {
    return switch (kind) {
      case SPARK, SPARK_DYNAMIC, TEZ -> getExecutorMemoryMb();
      case MAPREDUCE, RIGID -> Math.max(getMapStage().memoryMb(), getReduceStage().memoryMb());
      case LAUNCHER -> amMemoryMb;
    };
  }

  /**
   * Returns the job's turnaround on an empty cluster of speed 1 with every read local. It is
   * computed analytically, so it does not depend on any scheduler.
   */
  public double computeStandaloneSeconds(ClusterSpec cluster) {
    double heartbeatSeconds = JobKind.HEARTBEAT_SECONDS;
    // Half a heartbeat to allocate the AM container, and one for the AM to fetch its first
    // allocations.
    return heartbeatSeconds / 2
        + kind.getStartSeconds()
        + heartbeatSeconds
        + computeRunningSeconds(cluster)
        + JobKind.COMMIT_SECONDS;
  }

  /**
   * Returns the job's required memory integrated over time. Idle time is excluded for executor
   * pools that can shrink.
   */
  public double computeGigabyteSeconds(ClusterSpec cluster) {
    Stage maps = getMapStage();
    Stage reduces = getReduceStage();
    double taskMbSeconds =
        switch (kind) {
          case MAPREDUCE ->
              maps.getTotalSeconds() * maps.memoryMb()
                  + (reduces.getTotalSeconds() + reduces.getTaskCount() * shuffleSeconds)
                      * reduces.memoryMb();
          case SPARK ->
              computeRunningSeconds(cluster) * computeMaxExecutors(cluster) * getExecutorMemoryMb();
          case SPARK_DYNAMIC, TEZ -> computeSlotSeconds() * maps.memoryMb();
          case LAUNCHER -> 0;
          case RIGID -> computeRunningSeconds(cluster) * maps.getTaskCount() * maps.memoryMb();
        };
    double amMbSeconds = (computeStandaloneSeconds(cluster) + kind.getLingerSeconds()) * amMemoryMb;
    return (taskMbSeconds + amMbSeconds) / 1024;
  }

  private double computeSlotSeconds() {
    double seconds = 0;
    for (Dag dag : dags) {
      for (int index = 0; index < dag.stages().size(); index++) {
        Stage stage = dag.stages().get(index);
        seconds +=
            stage.getTotalSeconds()
                + stage.getTaskCount() * getFetchSeconds(dag.dependencies().get(index));
      }
    }
    return seconds;
  }

  private int computeMaxExecutors(ClusterSpec cluster) {
    return Math.min(executors.max(), cluster.getSlotCount(getExecutorMemoryMb(), amMemoryMb));
  }

  private double computeRunningSeconds(ClusterSpec cluster) {
    return switch (kind) {
      case MAPREDUCE -> computeMapReduceSeconds(cluster);
      case SPARK, SPARK_DYNAMIC, TEZ ->
          StandaloneSchedule.computeSeconds(this, computeMaxExecutors(cluster));
      case LAUNCHER, RIGID -> getMapStage().computeMakespan(getMapStage().getTaskCount(), 0);
    };
  }

  private double computeMapReduceSeconds(ClusterSpec cluster) {
    Stage maps = getMapStage();
    Stage reduces = getReduceStage();
    double heartbeatSeconds = JobKind.HEARTBEAT_SECONDS;
    int slots = cluster.getSlotCount(maps.memoryMb(), amMemoryMb);
    double mapEnd =
        executors.max() < slots
            ? maps.computeMakespan(executors.max(), LIMITED_MAP_GAP_SECONDS)
            : maps.computeMakespan(slots, heartbeatSeconds / 2);
    if (reduces.getTaskCount() == 0) {
      return mapEnd;
    }
    // Reduces are asked for when the first maps end, arrive two heartbeats later, and fetch while
    // the other maps run. The last map's output can only be fetched after it.
    double reduceStart = Collections.min(maps.seconds()) + 2 * heartbeatSeconds;
    double shuffleEnd =
        Math.max(reduceStart + shuffleSeconds, mapEnd + shuffleSeconds / maps.getTaskCount());
    return shuffleEnd
        + reduces.computeMakespan(
            cluster.getSlotCount(reduces.memoryMb(), amMemoryMb),
            shuffleSeconds + heartbeatSeconds);
  }
}
