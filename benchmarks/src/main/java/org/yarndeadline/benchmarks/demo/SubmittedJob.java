package org.yarndeadline.benchmarks.demo;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobCounter;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TypeConverter;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;

/** A word count on the cluster, monitored through the ResourceManager. */
final class SubmittedJob {
  private final Job job;
  private final RMApp application;
  private final Optional<Duration> deadline;

  private SubmittedJob(Job job, RMApp application, Optional<Duration> deadline) {
    this.job = job;
    this.application = application;
    this.deadline = deadline;
  }

  static SubmittedJob submit(
      MiniCluster cluster, String name, Path input, Duration mapTime, Optional<Duration> deadline)
      throws IOException, InterruptedException {
    Configuration conf = cluster.getConfiguration();
    conf.setLong(WordCount.MIN_MAP_MILLIS_KEY, mapTime.toMillis());
    deadline.ifPresent(time -> conf.set(MRJobConfig.JOB_TAGS, formatDeadlineTag(time)));
    Job job = WordCount.createJob(conf, name, input, buildOutputPath(name));
    try {
      job.submit();
    } catch (ClassNotFoundException e) {
      throw new IOException(e);
    }
    ApplicationId id = TypeConverter.toYarn(job.getJobID()).getAppId();
    RMApp application = cluster.getResourceManager().getRMContext().getRMApps().get(id);
    if (application == null) {
      throw new IOException("the ResourceManager has no application with ID " + id);
    }
    return new SubmittedJob(job, application, deadline);
  }

  static String formatDeadlineTag(Duration deadline) {
    return "deadline=" + deadline.toSeconds() + "s";
  }

  String getName() {
    return application.getName();
  }

  Path getOutputPath() {
    return buildOutputPath(getName());
  }

  /** Returns the number of currently allocated containers, including the AM container. */
  int getContainerCount() {
    var attempt = application.getCurrentAppAttempt();
    return attempt == null
        ? 0
        : Math.max(0, attempt.getApplicationResourceUsageReport().getNumUsedContainers());
  }

  /** From 0 to 1, as its AM reports it. */
  float getProgress() {
    return application.getProgress();
  }

  /** Whether it has succeeded. Throws if it has ended in any other way. */
  boolean isDone() throws IOException {
    if (application.getFinishTime() == 0) {
      return false;
    }
    FinalApplicationStatus status = application.getFinalApplicationStatus();
    if (status != FinalApplicationStatus.SUCCEEDED) {
      String cause = application.getDiagnostics().toString().strip();
      throw new IOException("job " + getName() + " ended as " + status + ": " + cause);
    }
    return true;
  }

  /** Call once the job is done. */
  JobResult getResult() throws IOException {
    Counters counters = job.getCounters();
    return new JobResult(
        getName(),
        Instant.ofEpochMilli(application.getSubmitTime()),
        deadline,
        Instant.ofEpochMilli(application.getFinishTime()),
        counters.findCounter(JobCounter.DATA_LOCAL_MAPS).getValue(),
        counters.findCounter(JobCounter.TOTAL_LAUNCHED_MAPS).getValue());
  }

  private static Path buildOutputPath(String name) {
    return new Path("/output", name);
  }
}
