package org.yarndeadline.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.junit.jupiter.api.Test;
import org.yarndeadline.model.Snapshot;
import org.yarndeadline.testing.TestCluster;

/** An invalid setting fails startup or a refresh, with a message that names the required change. */
class InvalidSettingTest {
  private static final String PREFIX = "yarn.scheduler.deadline.";

  @Test
  void startupErrorNamesKeyValueAndAllowedFormat() {
    Throwable failure =
        catchThrowable(() -> new TestCluster("deadline.round.interval=100").close());

    assertThat(ExceptionUtils.getRootCauseMessage(failure))
        .contains(PREFIX + "round.interval", "'100'", "a duration with its unit");
  }

  @Test
  void unknownPolicyClassFailsStartup() {
    assertThatThrownBy(() -> new TestCluster("deadline.root.policy=com.example.Absent").close())
        .hasStackTraceContaining(PREFIX + "root.policy is 'com.example.Absent'");
  }

  @Test
  void failedRefreshReportsCauseAndRetainsSettingsAndQueues() throws Exception {
    Map<String, List<String>> expectedMessages =
        Map.of(
            "policy=fastest", List.of("'fastest'", "one of", "deadline"),
            "holds.max-node-share=NaN", List.of("'NaN'", "from 0 to 1"),
            "time-zone=Mars", List.of("'Mars'", "Europe/Berlin"),
            "polcy=stock", List.of("There is no setting", "policy"),
            "default.policy=stock", List.of("starts with root"),
            "root.default.round.inline=true", List.of("There is no setting"),
            "root.Default.policy=stock", List.of("root.Default", "are: default, added"),
            "root.default.below.policy=stock", List.of("does not exist", "are: none"),
            "root..policy=stock", List.of("does not exist"));
    try (TestCluster cluster = new TestCluster("deadline.placement.max-wait=7s")) {
      cluster.addNodes(1, 4);
      expectedMessages.forEach((setting, expectedFragments) ->
          assertThatThrownBy(() ->
                  cluster.refreshConfiguration(
                      "deadline." + setting,
                      "deadline.placement.max-wait=1s",
                      "root.queues=default,added",
                      "root.added.capacity=0"))
              .isInstanceOf(IOException.class)
              .hasMessageContaining(PREFIX + setting.split("=", 2)[0])
              .hasMessageContainingAll(expectedFragments.toArray(String[]::new)));

      cluster.startJob(cluster.newJob());
      assertThat(cluster.getCapacityScheduler().getQueue("added")).isNull();
      assertThat(
              new IndexInspector(cluster.getScheduler()).readSnapshot(Snapshot::settings).maxWait())
          .isEqualTo(Duration.ofSeconds(7));
    }
  }

  @Test
  void settingMayReferenceNewOrAutoCreatedQueue() throws Exception {
    try (TestCluster cluster = new TestCluster()) {
      cluster.refreshConfiguration(
          "root.queues= default , users",
          "root.default.capacity=1w",
          "root.users.capacity=1w",
          "root.users.auto-queue-creation-v2.enabled=true",
          "deadline.root.policy=deadline",
          "deadline.root.users.lend-slack=false",
          "deadline.root.users.ann.policy=stock");

      assertThat(cluster.getCapacityScheduler().getQueue("users")).isNotNull();
    }
  }
}
