package org.yarndeadline.benchmarks.demo;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.util.Shell;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs unmodified MapReduce jobs on a mini cluster with the scheduler configuration in conf/. */
@Timeout(value = 10, unit = TimeUnit.MINUTES)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class MapReduceIT {
  private static MiniCluster cluster;

  private final ProgressPrinter display =
      new ProgressPrinter(new PrintWriter(System.out, true, StandardCharsets.UTF_8));

  @BeforeAll
  static void startCluster() throws IOException {
    cluster =
        new MiniCluster(MiniCluster.getBundledConfDirectory(), SchedulerChoice.DEADLINE, Map.of());
    assertThat(cluster.getResourceManager().getResourceScheduler().getClass().getName())
        .isEqualTo("org.yarndeadline.DeadlineScheduler");
  }

  @AfterAll
  static void stopCluster() {
    if (cluster != null) {
      cluster.close();
    }
  }

  @Test
  @Order(1) // On a fresh cluster, where no node has earned a speed yet.
  void mapsAreDataLocal() throws Exception {
    // Two hosts store all blocks, so an even distribution would put one map on the third host. Two
    // maps fit on a host even with the AM.
    var input =
        JobInput.storeText(
            cluster, "skewed", new GeneratedText(), 4, cluster.getDataNodes().subList(1, 3));

    SubmittedJob job =
        SubmittedJob.submit(cluster, "local", input, Duration.ZERO, Optional.empty());
    JobResult result = Scenario.awaitResults(List.of(job), display).get(0);

    assertThat(result.maps()).isEqualTo(4);
    assertThat(result.localMaps()).isEqualTo(4);
  }

  @Test
  @Order(2)
  void laterUrgentJobFinishesFirstWithCorrectOutput(@TempDir Path tempDirectory) throws Exception {
    Path input = Files.createDirectories(tempDirectory.resolve("in/sub folder"));
    Files.writeString(input.resolve("a:b,c*.txt"), "\uFEFFto be\tor not\r\nto be\r\n".repeat(500));
    Files.writeString(input.resolve("no line end"), "naïve 日本語 Be");
    Files.writeString(input.resolve("another"), "naïve");
    // The backlog is far longer than the urgent job on any machine, and is never waited for.
    Scenario scenario = new Scenario(2, 90, 4, Duration.ofSeconds(5), Duration.ofSeconds(60));

    List<SubmittedJob> jobs =
        scenario.submitJobs(cluster, InputDirectory.validate(tempDirectory.resolve("in")), display);
    Scenario.awaitResults(jobs.subList(2, 3), display);

    for (SubmittedJob earlierJob : jobs.subList(0, 2)) {
      // MapReduce reports 0.5 when its maps are done; below 0.4, some have not even started.
      assertThat(earlierJob.getProgress()).as(earlierJob.getName()).isLessThan(0.4f);
    }
    OutputDirectory.validate(tempDirectory.resolve("out"))
        .copyFrom(cluster.getHdfs(), jobs.get(2).getOutputPath());
    assertThat(tempDirectory.resolve("out").toFile().list()).containsExactly("part-r-00000");
    assertThat(Files.readAllLines(tempDirectory.resolve("out/part-r-00000")))
        .containsExactly(
            "Be\t1", "be\t1000", "naïve\t2", "not\t500", "or\t500", "to\t1000", "日本語\t1");
  }

  @Test
  @Order(3)
  void clientScriptConnectsAndRefreshPreservesQueues() throws Exception {
    Shell.execCommand(cluster.getClientScript().toString(), "rmadmin", "-refreshQueues");

    var scheduler = cluster.getResourceManager().getResourceScheduler();
    assertThat(scheduler.getQueueInfo("production", false, false).getCapacity()).isEqualTo(0.3f);
  }
}
