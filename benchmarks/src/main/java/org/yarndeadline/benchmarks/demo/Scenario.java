package org.yarndeadline.benchmarks.demo;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.fs.Path;

/**
 * Untagged word counts fill the cluster, and then an urgent one is submitted. Independent of the
 * scheduler.
 *
 * @param mapTime the minimum duration of each map
 * @param deadline the urgent job's deadline, relative to its submission
 */
record Scenario(int batchJobs, int batchMaps, int urgentMaps, Duration mapTime, Duration deadline) {
  /** Equal to the node heartbeat interval. */
  private static final Duration POLL_INTERVAL = Duration.ofMillis(250);

  /** Receives the events of a run. */
  interface Observer {
    void onSubmitted(SubmittedJob job, int maps, Optional<Duration> deadline);

    void onPolled(List<SubmittedJob> jobs) throws IOException;
  }

  /** Returns the jobs in order of submission: the urgent one is last. */
  List<SubmittedJob> submitJobs(MiniCluster cluster, TextSource urgentText, Observer observer)
      throws IOException, InterruptedException {
    Path batchInput =
        JobInput.storeText(
            cluster, "batch", new GeneratedText(), batchMaps, cluster.getDataNodes());
    Path urgentInput =
        JobInput.storeText(cluster, "urgent", urgentText, urgentMaps, cluster.getDataNodes());

    List<SubmittedJob> jobs = new ArrayList<>();
    for (int i = 1; i <= batchJobs; i++) {
      jobs.add(SubmittedJob.submit(cluster, "batch-" + i, batchInput, mapTime, Optional.empty()));
      observer.onSubmitted(jobs.get(i - 1), batchMaps, Optional.empty());
    }
    while (!isFull(cluster) && !areDone(jobs)) {
      notifyAndSleep(jobs, observer);
    }

    jobs.add(SubmittedJob.submit(cluster, "urgent", urgentInput, mapTime, Optional.of(deadline)));
    observer.onSubmitted(jobs.get(batchJobs), urgentMaps, Optional.of(deadline));
    return List.copyOf(jobs);
  }

  /** Waits until all {@code jobs} have succeeded and returns their results. */
  static List<JobResult> awaitResults(List<SubmittedJob> jobs, Observer observer)
      throws IOException, InterruptedException {
    while (!areDone(jobs)) {
      notifyAndSleep(jobs, observer);
    }
    List<JobResult> results = new ArrayList<>();
    for (SubmittedJob job : jobs) {
      results.add(job.getResult());
    }
    return results;
  }

  private static boolean isFull(MiniCluster cluster) {
    return cluster
            .getResourceManager()
            .getResourceScheduler()
            .getRootQueueMetrics()
            .getAvailableMB()
        <= 0;
  }

  private static boolean areDone(List<SubmittedJob> jobs) throws IOException {
    boolean allDone = true;
    for (SubmittedJob job : jobs) {
      allDone &= job.isDone();
    }
    return allDone;
  }

  private static void notifyAndSleep(List<SubmittedJob> jobs, Observer observer)
      throws IOException, InterruptedException {
    observer.onPolled(jobs);
    Thread.sleep(POLL_INTERVAL.toMillis());
  }
}
