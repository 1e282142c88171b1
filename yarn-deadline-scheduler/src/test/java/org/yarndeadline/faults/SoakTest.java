package org.yarndeadline.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.apache.hadoop.yarn.api.records.Resource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs containers through every disruption type, with rounds on their own thread. The seed
 * determines the disruptions, but not thread interleaving. {@code -Dsoak.containers=1000000}
 * selects the full run, and {@code -Dsoak.seed} sets the seed.
 */
class SoakTest {
  private static final int CONTAINER_COUNT = Integer.getInteger("soak.containers", 15_000);
  private static final long SEED = Long.getLong("soak.seed", 1);

  private static final int NODE_COUNT = 20;
  private static final int CONCURRENT_JOBS = 12;
  private static final int SUBMISSIONS_PER_RUN = 60;
  private static final int STEPS_BETWEEN_CHECKS = 20;

  /** In the full run, about 30 bytes per container between the two measurements. */
  private static final long MAX_HEAP_GROWTH_MB = 16;

  private final Random random = new Random(SEED);
  private final List<LiveJob> jobs = new ArrayList<>();
  private LiveCluster cluster;
  private ChaosScheduler chaos;
  private long exceptionCount;
  private int submittedCount;
  private int stepCount;

  @Test
  void causesNoOvercommitStallOrLeak(@TempDir Path tempDirectory) throws Exception {
    long startNanos = System.nanoTime();
    try (EmbeddedZooKeeper zooKeeper = new EmbeddedZooKeeper(tempDirectory);
        LiveCluster started =
            new LiveCluster(
                zooKeeper.buildRecoverySettings(
                    "yarn.resourcemanager.max-completed-applications=50",
                    "yarn.scheduler.capacity.maximum-am-resource-percent=0.04",
                    "deadline.root.a.preemption=true",
                    "yarn.resourcemanager.monitor.capacity.preemption.max_wait_before_kill=100",
                    "root.a.minimum-user-limit-percent=25"))) {
      cluster = started;
      chaos = new ChaosScheduler(cluster, random);
      cluster.addNodes(NODE_COUNT, ChaosScheduler.NODE_GB);
      for (double fraction : new double[] {0.15, 0.3}) {
        runToFraction(fraction);
        exceptionCount += cluster.getScheduler().getCounters().getExceptionCount();
        cluster.restart();
      }
      // A restart would hide a leak, so the second half has none.
      runToFraction(0.5);
      long halfwayMb = measureIdleHeapMb();
      runToFraction(1);
      long endMb = measureIdleHeapMb();
      exceptionCount += cluster.getScheduler().getCounters().getExceptionCount();

      System.out.printf(
          "Soak: seed %d, %d containers, %d jobs, %d troubles, %d faults thrown, %d s;"
              + " heap %d MB halfway and %d MB at the end%n",
          SEED,
          cluster.getLaunchedContainerCount(),
          submittedCount,
          chaos.getDisruptionCount(),
          chaos.getInjectedFaultCount(),
          Duration.ofNanos(System.nanoTime() - startNanos).toSeconds(),
          halfwayMb,
          endMb);
      assertThat(chaos.hasRunEveryDisruption()).isTrue();
      assertThat(exceptionCount).as("faults").isLessThanOrEqualTo(chaos.getInjectedFaultCount());
      assertThat(endMb - halfwayMb).as("heap growth in MB").isLessThan(MAX_HEAP_GROWTH_MB);
      assertThat(ManagementFactory.getThreadMXBean().findDeadlockedThreads()).isNull();
    }
  }

  private void runToFraction(double fraction) throws Exception {
    while (cluster.getLaunchedContainerCount() < fraction * CONTAINER_COUNT) {
      long initialCount = cluster.getLaunchedContainerCount();
      LiveCluster.runUntil(() -> cluster.getLaunchedContainerCount() > initialCount, this::runStep);
    }
    chaos.endDisruption();
    cluster.assertIndexConsistent();
  }

  private void runStep() throws Exception {
    checkEndedJobs();
    while (jobs.size() < CONCURRENT_JOBS) {
      jobs.add(submitRandomJob());
    }
    chaos.runStep();
    cluster.runStep();
    if (++stepCount % STEPS_BETWEEN_CHECKS == 0) {
      chaos.endDisruption();
      cluster.assertIndexConsistent();
    }
  }

  private LiveJob submitRandomJob() throws Exception {
    submittedCount++;
    String deadline = "deadline=" + random.nextInt(1, 120) + "s";
    String[] tags =
        switch (random.nextInt(4)) {
          case 0 -> new String[0];
          case 1 ->
              new String[] {
                deadline,
                "profile=stage" + random.nextInt(4),
                "pipeline=nightly",
                "pipeline-run=" + submittedCount / SUBMISSIONS_PER_RUN
              };
          default -> new String[] {deadline, "profile=p" + random.nextInt(20)};
        };
    return cluster
        .submitJob(random.nextBoolean() ? "a" : "b", "user" + random.nextInt(4), tags)
        .requestTasks(
            random.nextInt(1, 800),
            random.nextInt(8) == 0 ? 4 : 1,
            cluster.getNodes().get(random.nextInt(cluster.getNodes().size())).id.getHost())
        .setTaskDuration(random.nextInt(1, 3));
  }

  private void checkEndedJobs() {
    for (LiveJob job : List.copyOf(jobs)) {
      if (job.hasEnded()) {
        jobs.remove(job);
        if (!chaos.consumeKilledFlag(job)) {
          assertThat(job.getRemainingTaskCount()).as("tasks left of %s", job.id).isNotPositive();
        }
      }
    }
  }

  /**
   * Runs every job to completion, asserts that no node or queue has resources in use, and returns
   * the used heap in MB.
   */
  private long measureIdleHeapMb() throws Exception {
    cluster.runUntil(() ->
        cluster.getScheduler().getSchedulerApplications().isEmpty()
            && cluster.getScheduler().getAllNodes().stream()
                .allMatch(node -> node.getNumContainers() == 0));
    checkEndedJobs();
    cluster.assertIndexConsistent();
    assertThat(cluster.getScheduler().getRootQueue().getQueueResourceUsage().getAllUsed())
        .isEqualTo(Resource.newInstance(0, 0));
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() >> 20;
  }
}
