package org.yarndeadline;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.yarndeadline.testing.ClusterTestBase;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testing.TestJob;
import org.yarndeadline.testing.WebCluster;

/** Tests the routes by which settings reach a running ResourceManager. */
class ModeSwitchTest extends ClusterTestBase {
  @Test
  void variableFromCoreSiteSurvivesARefreshThatLoadsOnlyYarnSite(@TempDir Path directory)
      throws Exception {
    String[] yarnSite = {
      "deadline.history.path=${hadoop.tmp.dir}/${site.name}.json", "site.name=old"
    };
    cluster = new TestCluster(mergeSettings(yarnSite, "hadoop.tmp.dir=" + directory));
    Configuration reloaded = new Configuration(/* loadDefaults= */ false);
    TestCluster.createConfiguration(mergeSettings(new String[] {"site.name=new"}, yarnSite))
        .forEach(entry -> {
          if (!entry.getKey().equals("hadoop.tmp.dir")) {
            reloaded.set(entry.getKey(), entry.getValue());
          }
        });

    cluster
        .getCapacityScheduler()
        .reinitialize(reloaded, cluster.getResourceManager().getRMContext());

    assertThat(cluster.getScheduler().getReporter().getSettings().getHistoryPath())
        .isEqualTo(directory + "/new.json");
  }

  /** {@code yarn schedulerconf -global} sends this request. */
  @Test
  void mutableQueueStoreSwitchesOnAndRollsBackWithoutLosingContainers() throws Exception {
    WebCluster web =
        WebCluster.start(
            "deadline.mode=watch",
            "yarn.scheduler.maximum-allocation-mb=8192",
            "yarn.scheduler.capacity.schedule-asynchronously.enable=false",
            YarnConfiguration.SCHEDULER_CONFIGURATION_STORE_CLASS + "=memory");
    cluster = web.cluster();
    cluster.addNodes(2, 8);
    TestJob job = cluster.startJob(cluster.newJob("deadline=1h"));

    int expectedCount = 0;
    for (String mode : List.of("schedule", "watch")) {
      assertThat(updateMode(web, mode)).contains("successfully");
      job.requestContainers(2, 1);
      cluster.runFor(5);

      expectedCount += 2;
      assertThat(cluster.getScheduler().getReporter().getMode()).isEqualTo(mode);
      assertThat(job.getRunningContainers()).hasSize(expectedCount);
    }
    assertThat(updateMode(web, "sometimes")).contains("must be one of");
    assertThat(cluster.getScheduler().getReporter().getMode()).isEqualTo("watch");
    assertThat(updateMode(web, "schedule")).contains("successfully");
  }

  private static String updateMode(WebCluster web, String mode) throws Exception {
    // The mutation reloads yarn-site.xml, which does not have the test cluster's settings.
    String body =
        Stream.of("mode=" + mode, "round.inline=true", "history.path=none")
            .map(setting ->
                "<entry><key>yarn.scheduler.deadline.%s</key><value>%s</value></entry>"
                    .formatted((Object[]) setting.split("=")))
            .collect(joining("", "<sched-conf><global-updates>", "</global-updates></sched-conf>"));
    try (HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build()) {
      return client
          .send(
              HttpRequest.newBuilder(
                      URI.create(web.url() + "/ws/v1/cluster/scheduler-conf?user.name=yarn"))
                  .header("Content-Type", "application/xml")
                  .PUT(HttpRequest.BodyPublishers.ofString(body))
                  .build(),
              HttpResponse.BodyHandlers.ofString())
          .body();
    }
  }
}
