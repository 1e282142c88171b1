package org.yarndeadline.testing;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.server.resourcemanager.MockRMAppSubmissionData;

/** Simulates the AMs of a {@link TestCluster}'s jobs in steps of one second. */
public final class AmDriver {
  /**
   * The behavior of one AM. It is called once a second while the job runs, and returns whether the
   * job is complete.
   */
  public interface AmScript {
    boolean runStep(TestJob job, long nowMs) throws Exception;
  }

  private final TestCluster cluster;
  private final Map<TestJob, AmScript> scriptByLiveJob = new LinkedHashMap<>();
  private final Map<TestJob, Long> endMsByJob = new HashMap<>();

  public AmDriver(TestCluster cluster) {
    this.cluster = cluster;
  }

  /**
   * Returns a script that requests {@code taskCount} tasks of {@code gb} GB once. Each runs for
   * {@code seconds} plus an offset that cycles from 0 to 6 s.
   */
  public static AmScript createTaskScript(int taskCount, int gb, int seconds) {
    Map<ContainerId, Long> endMsByContainer = new HashMap<>();
    return new AmScript() {
      private boolean requested;

      @Override
      public boolean runStep(TestJob job, long nowMs) throws Exception {
        if (!requested) {
          requested = true;
          job.requestContainers(taskCount, gb);
        }
        List<Container> finishedTasks = new ArrayList<>();
        for (Container task : job.getRunningContainers()) {
          long endMs = nowMs + 1000L * (seconds + endMsByContainer.size() % 7);
          if (endMsByContainer.computeIfAbsent(task.getId(), id -> endMs) <= nowMs) {
            finishedTasks.add(task);
          }
        }
        job.finishContainers(finishedTasks);
        return job.getAllocatedContainers().size() >= taskCount
            && job.getRunningContainers().isEmpty();
      }
    };
  }

  public TestJob submit(MockRMAppSubmissionData.Builder job, AmScript script) throws Exception {
    TestJob submitted = cluster.submitJob(job);
    scriptByLiveJob.put(submitted, script);
    return submitted;
  }

  public void runFor(int seconds) throws Exception {
    for (int second = 0; second < seconds; second++) {
      cluster.runFor(1);
      for (TestJob job : List.copyOf(scriptByLiveJob.keySet())) {
        if (job.isRunning()
            && scriptByLiveJob.get(job).runStep(job, cluster.getClock().getTime())) {
          scriptByLiveJob.remove(job);
          endMsByJob.put(job, cluster.getClock().getTime());
          job.finishContainers(job.getRunningContainers());
          job.completeSuccessfully();
        }
      }
    }
  }

  /**
   * Runs until {@code condition} is true or {@code timeoutSeconds} have elapsed, and returns the
   * elapsed seconds.
   */
  public int runUntil(BooleanSupplier condition, int timeoutSeconds) throws Exception {
    int elapsedSeconds = 0;
    for (; elapsedSeconds < timeoutSeconds && !condition.getAsBoolean(); elapsedSeconds++) {
      runFor(1);
    }
    return elapsedSeconds;
  }

  /**
   * Runs until {@code job} ends or {@code timeoutSeconds} have elapsed, and returns whether it
   * ended.
   */
  public boolean endsWithin(TestJob job, int timeoutSeconds) throws Exception {
    runUntil(() -> endMsByJob.containsKey(job), timeoutSeconds);
    return endMsByJob.containsKey(job);
  }
}
