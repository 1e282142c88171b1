package org.yarndeadline.yarn.report;

import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.apache.hadoop.metrics2.MetricsSource;
import org.apache.hadoop.metrics2.MetricsSystem;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.yarndeadline.forecast.ClusterForecast;
import org.yarndeadline.forecast.JobCompletion;
import org.yarndeadline.forecast.JobCounts;
import org.yarndeadline.outcome.PreemptionTotals;

/**
 * Keeps one Metrics2 source registered for the scheduler, and one for each queue that has had jobs.
 */
final class MetricsSources {
  private static final String NAME = "DeadlineScheduler";

  private final Predicate<String> queueExists;
  private final Map<String, MetricsSource> registered = new HashMap<>();
  private final Map<String, QueueMetricsSource> queueSources = new HashMap<>();
  private boolean stopped;

  MetricsSources(Predicate<String> queueExists) {
    this.queueExists = queueExists;
  }

  synchronized void start(ClusterMetricsSource clusterSource) {
    registerSource(NAME, clusterSource);
  }

  synchronized void stop() {
    stopped = true;
    List.copyOf(registered.keySet()).forEach(this::unregisterSource);
  }

  synchronized void updateJobCounts(ClusterForecast forecast) {
    Map<String, JobCounts> counts = JobCounts.countByQueue(forecast.jobs().values());
    counts.keySet().forEach(this::getOrCreateQueueSource);
    queueSources.forEach((path, queueSource) ->
        queueSource.setJobCounts(counts.getOrDefault(path, new JobCounts())));
  }

  synchronized void recordCompletion(JobCompletion completion) {
    getOrCreateQueueSource(completion.queue()).recordCompletion(completion);
  }

  synchronized void recordPreemption(String queue, PreemptionTotals preemption) {
    getOrCreateQueueSource(queue).recordPreemption(preemption);
  }

  private QueueMetricsSource getOrCreateQueueSource(String path) {
    QueueMetricsSource queueSource = queueSources.get(path);
    if (queueSource == null) {
      // Per-user queues are deleted automatically, so their sources must not accumulate.
      for (String deletedPath :
          queueSources.keySet().stream().filter(queueExists.negate()).toList()) {
        queueSources.remove(deletedPath);
        unregisterSource(getSourceName(deletedPath));
      }
      queueSource = new QueueMetricsSource(encodeLabel(path));
      queueSources.put(path, queueSource);
      registerSource(getSourceName(path), queueSource);
    }
    return queueSource;
  }

  private static String getSourceName(String path) {
    return NAME + ",queue=" + encodeLabel(path);
  }

  /** A path can contain a user name, and neither JMX nor Hadoop's Prometheus sink escapes it. */
  private static String encodeLabel(String path) {
    return URLEncoder.encode(path, StandardCharsets.UTF_8).replace("*", "%2A");
  }

  /** If two ResourceManagers share a JVM, the one that became active last owns {@code name}. */
  private void registerSource(String name, MetricsSource source) {
    MetricsSystem system = DefaultMetricsSystem.instance();
    if (!stopped) {
      system.unregisterSource(name);
      registered.put(name, system.register(name, "YARN Deadline Scheduler", source));
    }
  }

  private void unregisterSource(String name) {
    MetricsSystem system = DefaultMetricsSystem.instance();
    if (Objects.equals(registered.remove(name), system.getSource(name))) {
      system.unregisterSource(name);
    }
  }
}
