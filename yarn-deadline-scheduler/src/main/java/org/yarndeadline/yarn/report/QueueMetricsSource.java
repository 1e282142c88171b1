package org.yarndeadline.yarn.report;

import static org.apache.hadoop.metrics2.lib.Interns.info;

import java.util.EnumMap;
import java.util.Map;
import org.apache.hadoop.metrics2.MetricsCollector;
import org.apache.hadoop.metrics2.MetricsRecordBuilder;
import org.apache.hadoop.metrics2.MetricsSource;
import org.yarndeadline.forecast.DeadlineStatus;
import org.yarndeadline.forecast.JobCompletion;
import org.yarndeadline.forecast.JobCounts;
import org.yarndeadline.outcome.PreemptionTotals;

/** One leaf queue's metrics. */
final class QueueMetricsSource implements MetricsSource {
  private final String label;
  private final Map<JobCompletion.Result, Long> resultCounts =
      new EnumMap<>(JobCompletion.Result.class);
  private long latenessMs;
  private PreemptionTotals preemptions = PreemptionTotals.NONE;
  private JobCounts jobCounts = new JobCounts();

  QueueMetricsSource(String label) {
    this.label = label;
  }

  synchronized void setJobCounts(JobCounts counts) {
    jobCounts = counts;
  }

  synchronized void recordCompletion(JobCompletion completion) {
    resultCounts.merge(completion.getResult(), 1L, Long::sum);
    latenessMs +=
        completion.getResult() == JobCompletion.Result.LATE ? completion.getLatenessMs() : 0;
  }

  synchronized void recordPreemption(PreemptionTotals preemption) {
    preemptions = preemptions.plus(preemption);
  }

  @Override
  public synchronized void getMetrics(MetricsCollector collector, boolean all) {
    MetricsRecordBuilder record = collector.addRecord("DeadlineQueue").setContext("yarn");
    record
        .tag(info("Queue", "Queue path"), label)
        .addGauge(
            info("JobsOnTrack", "Jobs that should meet their deadline"),
            jobCounts.getCount(DeadlineStatus.ON_TRACK))
        .addGauge(
            info("JobsAtRisk", "Jobs that will probably miss their deadline"),
            jobCounts.getCount(DeadlineStatus.AT_RISK))
        .addGauge(
            info("JobsLate", "Unfinished jobs past their deadline"),
            jobCounts.getCount(DeadlineStatus.LATE))
        .addGauge(
            info("JobsHopeless", "Jobs whose deadline could never be met"),
            jobCounts.getCount(DeadlineStatus.HOPELESS))
        .addGauge(
            info("JobsNoDeadline", "Jobs without a deadline"),
            jobCounts.getCount(DeadlineStatus.NO_DEADLINE))
        .addGauge(
            info("JobsStuck", "Jobs that ask for what they can never get"),
            jobCounts.getPermanentlyBlockedCount())
        .addCounter(
            info("DeadlinesMet", "Jobs that succeeded in time"),
            getCompletedCount(JobCompletion.Result.MET))
        .addCounter(
            info("DeadlinesMissed", "Jobs that succeeded late"),
            getCompletedCount(JobCompletion.Result.LATE))
        .addCounter(
            info("DeadlinesFailed", "Jobs with a deadline that failed or were killed"),
            getCompletedCount(JobCompletion.Result.FAILED))
        .addCounter(
            info("LatenessMillis", "Total lateness of jobs that succeeded late"), latenessMs)
        .addCounter(
            info("PreemptedContainers", "Containers that ended as preempted"),
            preemptions.containerCount())
        .addCounter(
            info("LostMemorySeconds", "MB-seconds for which preempted containers had run"),
            preemptions.memorySeconds());
  }

  private long getCompletedCount(JobCompletion.Result result) {
    return resultCounts.getOrDefault(result, 0L);
  }
}
