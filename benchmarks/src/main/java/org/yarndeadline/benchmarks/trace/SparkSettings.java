package org.yarndeadline.benchmarks.trace;

import java.util.Map;
import org.apache.commons.lang3.math.NumberUtils;
import org.yarndeadline.benchmarks.workload.Executors;
import org.yarndeadline.benchmarks.workload.JobKind;
import org.yarndeadline.benchmarks.workload.JobStructure;
import org.yarndeadline.benchmarks.workload.SparkDefaults;
import org.yarndeadline.benchmarks.workload.SparkValues;

/** The settings of one Spark application that determine its containers, with Spark's defaults. */
record SparkSettings(JobKind kind, Executors executors, int executorMemoryMb, int amMemoryMb) {
  private static final String DYNAMIC = "spark.dynamicAllocation.";
  private static final int MIN_OVERHEAD_MB = 384;

  /** YARN's default minimum allocation, to a multiple of which it rounds each container. */
  private static final int ALLOCATION_STEP_MB = 1024;

  /** Far above any real value. Bounds the memory of a replay. */
  private static final int MAX_COUNT = 10_000;

  /** An executor's size is the sum of its slots' whole megabytes, rounded up to this step. */
  private static final int MAX_SLOTS = JobStructure.FINE_STEP_MB;

  static SparkSettings parse(Map<String, String> properties) {
    boolean isDynamic = Boolean.parseBoolean(properties.get(DYNAMIC + "enabled"));
    int cores = parseCount(properties, "spark.executor.cores", 1, 1);
    int slots = Math.clamp(cores / parseCount(properties, "spark.task.cpus", 1, 1), 1, MAX_SLOTS);
    int max =
        isDynamic
            ? parseCount(properties, DYNAMIC + "maxExecutors", 1, Executors.UNLIMITED)
            : Math.max(1, parseCount(properties, "spark.executor.instances", 0, 2));
    String timeout = properties.get(SparkDefaults.IDLE_TIMEOUT_KEY);
    double extraMb = parseMegabytes(properties, "spark.executor.pyspark.memory", "0", 'm');
    if (Boolean.parseBoolean(properties.get("spark.memory.offHeap.enabled"))) {
      extraMb += parseMegabytes(properties, "spark.memory.offHeap.size", "0", 'b');
    }
    return new SparkSettings(
        isDynamic ? JobKind.SPARK_DYNAMIC : JobKind.SPARK,
        new Executors(
            slots,
            isDynamic ? Math.min(max, parseCount(properties, DYNAMIC + "minExecutors", 0, 0)) : 0,
            max,
            cores,
            isDynamic && timeout != null
                ? SparkValues.parseSeconds(SparkDefaults.IDLE_TIMEOUT_KEY, timeout)
                : null,
            Boolean.parseBoolean(properties.get("spark.shuffle.service.enabled"))),
        computeContainerMb(properties, "spark.executor.", "1g", extraMb),
        "cluster".equals(properties.get("spark.submit.deployMode"))
            ? computeContainerMb(properties, "spark.driver.", "1g", 0)
            : computeContainerMb(properties, "spark.yarn.am.", "512m", 0));
  }

  int getLargestContainerMb() {
    return Math.max(executorMemoryMb, amMemoryMb);
  }

  private static int computeContainerMb(
      Map<String, String> properties, String prefix, String defaultHeap, double extraMb) {
    double heapMb = parseMegabytes(properties, prefix + "memory", defaultHeap, 'm');
    double factor = NumberUtils.toDouble(properties.get(prefix + "memoryOverheadFactor"), 0.1);
    double overheadMb =
        properties.containsKey(prefix + "memoryOverhead")
            ? parseMegabytes(properties, prefix + "memoryOverhead", "0", 'm')
            : Math.max(MIN_OVERHEAD_MB, Math.floor(factor * heapMb));
    double steps = Math.ceil((heapMb + overheadMb + extraMb) / ALLOCATION_STEP_MB);
    return ALLOCATION_STEP_MB * (int) Math.clamp(steps, 1, MAX_COUNT);
  }

  private static double parseMegabytes(
      Map<String, String> properties, String key, String defaultValue, char defaultUnit) {
    return SparkValues.parseMegabytes(key, properties.getOrDefault(key, defaultValue), defaultUnit);
  }

  private static int parseCount(
      Map<String, String> properties, String key, int min, int defaultValue) {
    String text = properties.get(key);
    return text == null
        ? defaultValue
        : Math.min(MAX_COUNT, SparkValues.parseCount(key, text, min));
  }
}
