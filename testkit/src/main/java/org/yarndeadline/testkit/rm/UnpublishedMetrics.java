package org.yarndeadline.testkit.rm;

import org.apache.hadoop.metrics2.MetricsSink;
import org.apache.hadoop.metrics2.MetricsSource;
import org.apache.hadoop.metrics2.MetricsSystem;
import org.apache.hadoop.metrics2.lib.MetricsAnnotations;
import org.jspecify.annotations.Nullable;

/**
 * Initializes metrics sources, because schedulers read their own metrics, but starts no timer and
 * registers no MBean.
 */
final class UnpublishedMetrics extends MetricsSystem {
  @Override
  public MetricsSystem init(String prefix) {
    return this;
  }

  @Override
  public <T> T register(String name, String description, T source) {
    // Building the source is what fills its annotated fields.
    MetricsAnnotations.makeSource(source);
    return source;
  }

  @Override
  public <T extends MetricsSink> T register(String name, String description, T sink) {
    return sink;
  }

  @Override
  public void register(Callback callback) {}

  @Override
  public void unregisterSource(String name) {}

  @Override
  public @Nullable MetricsSource getSource(String name) {
    return null;
  }

  @Override
  public void publishMetricsNow() {}

  @Override
  public boolean shutdown() {
    return true;
  }

  @Override
  public void start() {}

  @Override
  public void stop() {}

  @Override
  public void startMetricsMBeans() {}

  @Override
  public void stopMetricsMBeans() {}

  @Override
  public String currentConfig() {
    return "";
  }
}
