package org.yarndeadline.benchmarks.sim;

import org.yarndeadline.benchmarks.workload.Job;
import org.yarndeadline.testkit.rm.VirtualResourceManager;

/** Observes a simulation without modifying it. */
@FunctionalInterface
public interface Observer {
  /** Called once a virtual second, between events. */
  void onTick(double seconds, VirtualResourceManager rm);

  /** Called when {@code job} submits a Spark or Tez stage, numbered among all its stages. */
  default void onStageSubmitted(Job job, int stage, double seconds) {}

  /** Called when a task of such a stage has succeeded. */
  default void onTaskCompleted(
      Job job, int stage, int task, double startSeconds, double endSeconds) {}

  /** Called after each tick of an elastic cluster, with the total that has been billed so far. */
  default void onNodeHoursBilled(double nodeHours) {}
}
