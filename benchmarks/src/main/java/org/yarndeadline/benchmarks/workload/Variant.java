package org.yarndeadline.benchmarks.workload;

import org.yarndeadline.benchmarks.EnumNames;

/** A change to the jobs or the hardware that tests how robust a scheduler is. */
public enum Variant {
  BASE,
  /** Spark's idle timeout and executor limit have the values that are best for each scheduler. */
  TUNED_SPARK,
  /** Each run is twice or half as slow as its program, and each runtime tag is off by as much. */
  BAD_ESTIMATES,
  /** No name recurs, and no job has a runtime tag. */
  NO_HISTORY,
  /** Half of the programs are Spark-like. */
  HALF_SPARK,
  /** The busiest user declares every job as urgent, short and of the same profile. */
  LIAR,
  /** MapReduce AMs send a separate request for each replica set. */
  EXACT_REPLICAS,
  /** Spark's executors serve their own shuffle output, so it is lost with them. */
  NO_SHUFFLE_SERVICE,
  /** The jobs with no deadline are left out. */
  DEADLINES_ONLY,
  /** A fifth of the pipelines' runs are missing, late to start or twice as large. */
  IRREGULAR,
  /** One node in ten is three times as fast as the others. */
  SCARCE_FAST_NODES,
  /** A remote read takes a third of the default time. */
  CHEAP_READS,
  /** A remote read takes three times the default time. */
  COSTLY_READS,
  /** Remote reads share the network, so each slows those that start while it lasts. */
  CONTENDED_NETWORK;

  @Override
  public String toString() {
    return EnumNames.toKebabCase(this);
  }
}
