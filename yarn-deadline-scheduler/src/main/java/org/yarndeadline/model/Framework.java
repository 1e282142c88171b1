package org.yarndeadline.model;

import java.util.Locale;

/** Application types that differ in the semantics of their containers or progress. */
public enum Framework {
  /** One task per container, in two phases. */
  MAPREDUCE,
  /** Containers run many tasks; reported progress is accurate. */
  TEZ,
  /** Spark and Flink: containers last as long as the job, and progress is a constant. */
  EXECUTORS,
  /** Runs until it is stopped. */
  SERVICE,
  /** Assumed to run one task per container. */
  OTHER;

  /** Maps YARN's {@code applicationType} to a framework. */
  public static Framework of(String applicationType) {
    String type = applicationType.toLowerCase(Locale.ROOT);
    if (type.equals("mapreduce")) {
      return MAPREDUCE;
    }
    if (type.equals("tez")) {
      return TEZ;
    }
    if (type.contains("spark") || type.contains("flink")) {
      return EXECUTORS;
    }
    return type.equals("yarn-service") || type.equals("samza") ? SERVICE : OTHER;
  }

  /** Returns whether a container's duration is the duration of one task. */
  public boolean runsOneTaskPerContainer() {
    return this == MAPREDUCE || this == OTHER;
  }
}
