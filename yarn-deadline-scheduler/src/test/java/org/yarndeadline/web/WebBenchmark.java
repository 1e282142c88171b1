package org.yarndeadline.web;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeUpdateSchedulerEvent;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.yarndeadline.testing.Browser;
import org.yarndeadline.testing.LoopbackRacks;
import org.yarndeadline.testing.SampleOutcomes;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testing.WebCluster;
import org.yarndeadline.testing.WebCluster.CallResult;

/**
 * Times the cluster forecast, REST API, CLI and web page with 10,000 waiting jobs. It runs only
 * when named with {@code -Dtest}, and writes target/outlook-benchmark.txt and record-benchmark.txt.
 */
class WebBenchmark {
  private static final int JOB_COUNT = 10_000;
  private static final int QUEUE_COUNT = 20;
  private static final int NODE_COUNT = 1_000;
  private static final int REPEAT_COUNT = 9;
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

  private final List<String> report = new ArrayList<>();

  @Test
  void measureTenThousandJobs() throws Exception {
    List<String> settings =
        new ArrayList<>(
            List.of(
                "yarn.acl.enable=true",
                "yarn.admin.acl=eve",
                "yarn.scheduler.capacity.maximum-applications=100000",
                "deadline.default-deadline=1h"));
    settings.add(
        "root.queues="
            + IntStream.range(0, QUEUE_COUNT)
                .mapToObj(number -> "q" + number)
                .collect(Collectors.joining(",")));
    IntStream.range(0, QUEUE_COUNT)
        .forEach(number ->
            settings.addAll(
                List.of(
                    "root.q" + number + ".capacity=5",
                    "root.q" + number + ".max-parallel-apps=10")));
    try (WebCluster web = WebCluster.start(settings.toArray(String[]::new))) {
      TestCluster cluster = web.cluster();
      for (int node = 1; node < NODE_COUNT; node++) {
        cluster
            .getResourceManager()
            .registerNode(
                LoopbackRacks.formatHost(2 + node / 200, 1 + node % 200) + ":1234",
                16 * TestCluster.GB);
      }
      cluster.addNode(1, 16);
      String id = "";
      for (int job = 0; job < JOB_COUNT; job++) {
        id =
            cluster
                .submitJob(
                    cluster.newJob().withQueue("q" + job % QUEUE_COUNT).withUser("user" + job % 97))
                .getApp()
                .getApplicationId()
                .toString();
      }
      measureForecasts(cluster);
      assertThat(web.sendGet("olga", "jobs?limit=0").parseJson().get("total").asInt())
          .isEqualTo(JOB_COUNT);
      for (String path :
          List.of(
              "jobs",
              "jobs?limit=200",
              "jobs?search=user7&limit=200",
              "jobs/" + id,
              "queues",
              "nodes",
              "rounds")) {
        measureCall("GET " + path, () -> web.sendGet("olga", path));
      }
      String lastJobId = id;
      measureCall("status", () -> WebCluster.runCommand("status", "--rm", web.url()));
      measureCall("explain", () -> WebCluster.runCommand("explain", lastJobId, "--rm", web.url()));
      measureCall("set", () -> WebCluster.runCommand("set", lastJobId, "2h", "--rm", web.url()));
      measurePageLoad(web);
    }
    Files.write(Path.of("target/outlook-benchmark.txt"), report);
  }

  @Test
  void measureMillionOutcomes(@TempDir Path tempDirectory) throws Exception {
    Instant now = Instant.now();
    for (int day = 0; day < 5; day++) {
      Instant start = now.minus(Duration.ofDays(day)).minusSeconds(600);
      Path file =
          tempDirectory.resolve(
              "history.json.outcomes/day=" + start.toString().substring(0, 10) + "/part-0.json");
      Files.createDirectories(file.getParent());
      ObjectNode job = SampleOutcomes.createJobJson(0, start, Duration.ZERO);
      try (var out = Files.newBufferedWriter(file)) {
        for (int number = 0; number < 200_000; number++) {
          job.put("id", "application_" + day + "_" + number)
              .put("user", "user" + number % 997)
              .put("queue", "root.q" + number % 199)
              .put("verdict", number % 10 == 0 ? "late" : "met");
          out.write(job + "\n");
        }
      }
    }
    try (WebCluster web =
        WebCluster.start(
            "deadline.history.path=" + tempDirectory.resolve("history.json").toUri())) {
      for (String command : List.of("report", "suggest", "explain application_4_7000")) {
        long start = System.nanoTime();
        CallResult response =
            WebCluster.runCommand((command + " --rm " + web.url()).split(" ", -1));
        assertThat(response.code()).as(response.text()).isZero();
        report.add("%s: %d ms".formatted(command, (System.nanoTime() - start) / 1_000_000));
      }
      assertThat(web.sendGet("ann", "outcomes").parseJson().at("/jobs/late").asInt())
          .isEqualTo(100_000);
    }
    Files.write(Path.of("target/record-benchmark.txt"), report);
  }

  /**
   * Rounds run on the thread that handles the heartbeat, so this method calls the scheduler
   * directly to measure its own thread's CPU time.
   */
  private void measureForecasts(TestCluster cluster) {
    RMNode node =
        cluster.getResourceManager().getRMContext().getRMNodes().values().iterator().next();
    long[] nanosWithForecast = new long[5 * REPEAT_COUNT];
    long[] nanosWithoutForecast = new long[nanosWithForecast.length];
    for (int round = 0, withForecastCount = 0, withoutForecastCount = 0;
        round < 2 * nanosWithForecast.length;
        round++) {
      // With this step, the order is recomputed in every round, and the forecast in every second
      // round.
      cluster.getClock().tickSec(6);
      long start = THREADS.getCurrentThreadCpuTime();
      cluster.getScheduler().handle(new NodeUpdateSchedulerEvent(node));
      long nanos = THREADS.getCurrentThreadCpuTime() - start;
      if (cluster.getScheduler().getReporter().getForecast().atMs()
          == cluster.getClock().getTime()) {
        nanosWithForecast[withForecastCount++] = nanos;
      } else {
        nanosWithoutForecast[withoutForecastCount++] = nanos;
      }
    }
    report.add(
        "CPU for a round with a fresh order: %.0f ms, and with an outlook too: %.0f ms"
            .formatted(computeMedianMs(nanosWithoutForecast), computeMedianMs(nanosWithForecast)));
  }

  private void measureCall(String name, Callable<CallResult> call) throws Exception {
    long[] nanos = new long[REPEAT_COUNT];
    CallResult response = call.call();
    for (int repeat = 0; repeat < REPEAT_COUNT; repeat++) {
      long start = System.nanoTime();
      response = call.call();
      nanos[repeat] = System.nanoTime() - start;
    }
    assertThat(response.code()).as(response.text()).isIn(0, 200);
    report.add(
        "%s: %.0f ms, %d kB"
            .formatted(name, computeMedianMs(nanos), response.text().length() / 1000));
  }

  private void measurePageLoad(WebCluster web) throws Exception {
    try (Browser browser = new Browser()) {
      browser.openUrl(web.url() + "/deadline?user.name=olga");
      browser.waitUntil("document.querySelector('#jobs .rows .row')");
      report.add(
          "page, until its rows show: "
              + browser.evaluateExpression("Math.round(performance.now())")
              + " ms");
      browser.saveScreenshot(Path.of("target/page-10000.png"));
    }
  }

  private static double computeMedianMs(long[] nanos) {
    Arrays.sort(nanos);
    return nanos[nanos.length / 2] / 1e6;
  }
}
