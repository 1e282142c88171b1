package org.yarndeadline.benchmarks.studies;

import java.util.List;
import java.util.Map;
import org.yarndeadline.benchmarks.workload.QueuePlan;
import org.yarndeadline.benchmarks.workload.Workload;

/** One table of a study, at one seed. */
record Trial(
    String title,
    Workload workload,
    List<SchedulerConfig> schedulerConfigs,
    List<StudyMetric> metrics) {
  /** Returns a single queue whose AM resource limit is {@code amShare}. */
  static QueuePlan createSingleQueue(String amShare) {
    return new QueuePlan(
        Map.of(
            QueuePlan.PREFIX + "root.queues", "default",
            QueuePlan.PREFIX + "root.default.capacity", "100",
            QueuePlan.PREFIX + "maximum-am-resource-percent", amShare));
  }
}
