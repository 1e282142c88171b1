package org.yarndeadline.benchmarks.workload;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.benchmarks.InputException;

/**
 * A site's {@code spark-defaults.conf}, as far as the simulator models it. It applies to jobs with
 * dynamic allocation.
 *
 * @param idleTimeoutSeconds replaces each job's timeout; null leaves them unchanged
 * @param maxExecutors applies to the jobs that set no limit
 */
public record SparkDefaults(@Nullable Double idleTimeoutSeconds, int maxExecutors) {
  public static final String PREFIX = "spark.";
  public static final String IDLE_TIMEOUT_KEY = "spark.dynamicAllocation.executorIdleTimeout";
  public static final String MAX_EXECUTORS_KEY = "spark.dynamicAllocation.maxExecutors";

  /** Reads the keys of {@code settings} that start with {@link #PREFIX}. */
  public static SparkDefaults parse(Map<String, String> settings) {
    Double idleTimeoutSeconds = null;
    int maxExecutors = Executors.UNLIMITED;
    for (Map.Entry<String, String> setting : settings.entrySet()) {
      String key = setting.getKey();
      if (key.equalsIgnoreCase(IDLE_TIMEOUT_KEY)) {
        idleTimeoutSeconds = SparkValues.parseSeconds(key, setting.getValue());
      } else if (key.equalsIgnoreCase(MAX_EXECUTORS_KEY)) {
        maxExecutors = SparkValues.parseCount(key, setting.getValue(), 1);
      } else if (key.startsWith(PREFIX)) {
        throw new InputException(
            "%s cannot be simulated; only %s and %s can"
                .formatted(key, IDLE_TIMEOUT_KEY, MAX_EXECUTORS_KEY));
      }
    }
    return new SparkDefaults(idleTimeoutSeconds, maxExecutors);
  }

  public Executors applyTo(Executors executors) {
    return new Executors(
        executors.slots(),
        executors.min(),
        executors.max() == Executors.UNLIMITED ? maxExecutors : executors.max(),
        executors.vcores(),
        idleTimeoutSeconds == null ? executors.idleTimeoutSeconds() : idleTimeoutSeconds,
        executors.hasShuffleService());
  }
}
