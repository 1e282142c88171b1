package org.yarndeadline.benchmarks.workload;

/** How a job's application master behaves. Times are seconds, typical of a warm cluster. */
public enum JobKind {
  /** One container per task. The AM exits five seconds after the job ends, as Hadoop's does. */
  MAPREDUCE("MAPREDUCE", 4, 5),
  /** Spark with a fixed number of executors, which it keeps to the end. */
  SPARK("SPARK", 5, 1),
  /** Spark with dynamic allocation. */
  SPARK_DYNAMIC("SPARK", 5, 1),
  /** A Tez session, which reuses its containers within and between DAGs. */
  TEZ("TEZ", 5, 1),
  /** Does its work in its AM, and asks for no container. */
  LAUNCHER("Oozie Launcher", 3, 1),
  /** Makes no progress until all of its containers are allocated at the same time. */
  RIGID("YARN", 2, 1);

  public static final int AM_MEMORY_MB = 2048;

  /** From the last task's end to the job's: committing output and unregistering. */
  public static final double COMMIT_SECONDS = 1;

  /** The default heartbeat interval of the MapReduce AM and of NodeManagers. */
  public static final double HEARTBEAT_SECONDS = 1;

  private final String applicationType;
  private final double startSeconds;
  private final double lingerSeconds;

  JobKind(String applicationType, double startSeconds, double lingerSeconds) {
    this.applicationType = applicationType;
    this.startSeconds = startSeconds;
    this.lingerSeconds = lingerSeconds;
  }

  public String getApplicationType() {
    return applicationType;
  }

  /** Returns the time from the allocation of the AM container to the AM's first request. */
  public double getStartSeconds() {
    return startSeconds;
  }

  /** Returns the time from the allocation of an executor to its first task. */
  public double getExecutorStartSeconds() {
    return switch (this) {
      // From the container to its registration and class loading, as check-simulator measures it.
      case SPARK, SPARK_DYNAMIC -> 5;
      case TEZ -> 3;
      case MAPREDUCE, LAUNCHER, RIGID -> 0;
    };
  }

  /** Returns the default time after which an idle container is released. */
  double getIdleTimeoutSeconds() {
    return switch (this) {
      // spark.dynamicAllocation.executorIdleTimeout
      case SPARK_DYNAMIC -> 60;
      // Midway in the range of tez.am.container.idle.release-timeout.
      case TEZ -> 7.5;
      case SPARK, RIGID -> Double.POSITIVE_INFINITY;
      case MAPREDUCE, LAUNCHER -> 0;
    };
  }

  /** Returns how long the AM container stays allocated after the job has ended. */
  public double getLingerSeconds() {
    return lingerSeconds;
  }
}
