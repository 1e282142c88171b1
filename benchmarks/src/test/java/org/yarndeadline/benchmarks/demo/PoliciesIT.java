package org.yarndeadline.benchmarks.demo;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskReport;
import org.apache.hadoop.mapreduce.TaskType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.yarndeadline.DeadlineScheduler;

/** Runs unmodified MapReduce jobs on one mini cluster that has a queue for each policy. */
@Timeout(value = 10, unit = TimeUnit.MINUTES)
class PoliciesIT {
  private static final List<String> POLICIES = List.of("ect", "largest-area", "urgency");
  private static final int MAPS = 4;

  /**
   * Three AMs and two gangs of four exceed the capacity of nine containers, so the gangs run
   * sequentially.
   */
  @Test
  void eachPolicyCompletesGangScheduledMaps() throws Exception {
    try (var cluster =
        new MiniCluster(
            MiniCluster.getBundledConfDirectory(), SchedulerChoice.DEADLINE, buildSettings())) {
      Path input =
          JobInput.storeText(cluster, "text", new GeneratedText(), MAPS, cluster.getDataNodes());
      List<Job> jobs = new ArrayList<>();
      for (String policy : POLICIES) {
        Configuration clientConf = cluster.getConfiguration();
        clientConf.set(MRJobConfig.QUEUE_NAME, policy);
        clientConf.set(MRJobConfig.JOB_TAGS, "deadline=10m,gang=" + MAPS);
        clientConf.setInt(Job.COMPLETION_POLL_INTERVAL_KEY, 500);
        Job job = WordCount.createJob(clientConf, policy, input, new Path("/output", policy));
        job.setNumReduceTasks(0);
        job.submit();
        jobs.add(job);
      }

      for (Job job : jobs) {
        assertThat(job.waitForCompletion(false)).as(job.getJobName()).isTrue();
        List<TaskReport> maps = List.of(job.getTaskReports(TaskType.MAP));
        long firstFinishMs = maps.stream().mapToLong(TaskReport::getFinishTime).min().orElseThrow();
        assertThat(maps).hasSize(MAPS).allMatch(map -> map.getStartTime() < firstFinishMs);
      }
      var scheduler = (DeadlineScheduler) cluster.getResourceManager().getResourceScheduler();
      assertThat(scheduler.getCounters().getExceptionCount()).isZero();
    }
  }

  private static Map<String, String> buildSettings() {
    Map<String, String> settings = new HashMap<>();
    settings.put("yarn.scheduler.capacity.root.queues", String.join(",", POLICIES));
    for (String policy : POLICIES) {
      settings.put("yarn.scheduler.capacity.root." + policy + ".capacity", "1w");
      settings.put("yarn.scheduler.capacity.root." + policy + ".user-limit-factor", "-1");
      settings.put("yarn.scheduler.deadline.root." + policy + ".policy", policy);
    }
    return settings;
  }
}
