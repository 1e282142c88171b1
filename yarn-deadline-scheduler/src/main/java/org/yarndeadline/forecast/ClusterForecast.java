package org.yarndeadline.forecast;

import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.yarndeadline.model.Node;

/**
 * The forecast for the whole cluster at one instant. Immutable and thread-safe.
 *
 * @param jobs by id, grouped by queue, in each queue's order
 * @param nodes by partition
 * @param runs the open, expected and most recently ended runs
 */
public record ClusterForecast(
    long atMs,
    ZoneId zone,
    Map<String, JobForecast> jobs,
    List<QueueForecast> queues,
    Map<String, List<Node>> nodes,
    List<RunForecast> runs,
    List<PlanForecast> plans) {
  /** Returns the forecast that applies before the first round. */
  public static ClusterForecast empty(long atMs, ZoneId zone) {
    return new ClusterForecast(atMs, zone, Map.of(), List.of(), Map.of(), List.of(), List.of());
  }
}
