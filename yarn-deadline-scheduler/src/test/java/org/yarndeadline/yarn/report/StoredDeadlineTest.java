package org.yarndeadline.yarn.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.FileSystemRMStateStore;
import org.apache.hadoop.yarn.util.Records;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.yarndeadline.deadline.Deadline;
import org.yarndeadline.forecast.JobForecast;
import org.yarndeadline.testing.TestCluster;

class StoredDeadlineTest {
  private static final Instant FUTURE_DEADLINE = Instant.parse("2099-01-02T06:00:00Z");

  static ApplicationSubmissionContext createSubmissionContext(Map<String, String> properties) {
    ApplicationSubmissionContext job = Records.newRecord(ApplicationSubmissionContext.class);
    job.setApplicationSchedulingPropertiesMap(properties);
    return job;
  }

  @ParameterizedTest
  @CsvFileSource(resources = "changed-deadline-v1.csv")
  void version1IsReadAndWrittenAsInTheFixture(String key, String text, Instant deadline) {
    StoredDeadline stored = new StoredDeadline(Optional.ofNullable(deadline));
    assertThat(StoredDeadline.readFrom(createSubmissionContext(Map.of(key, text))))
        .contains(stored);

    ApplicationSubmissionContext job = createSubmissionContext(Map.of("other", "kept"));
    stored.writeTo(job);
    assertThat(job.getApplicationSchedulingPropertiesMap())
        .isEqualTo(Map.of(key, text, "other", "kept"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"v2:1798869600000", "", "v1:", "v1:99999999999999999999"})
  void unparsableValueIsTreatedAsAbsent(String text) {
    assertThat(StoredDeadline.readFrom(createSubmissionContext(Map.of(StoredDeadline.KEY, text))))
        .isEmpty();
  }

  @Test
  void restartRecoversExactlyThePersistedChanges(@TempDir Path storeDirectory) throws Exception {
    String[] settings = {
      "yarn.resourcemanager.recovery.enabled=true",
      "yarn.resourcemanager.store.class=" + FileSystemRMStateStore.class.getName(),
      "yarn.resourcemanager.fs.state-store.uri=" + storeDirectory.toUri(),
      "deadline.default-deadline=2h"
    };
    ApplicationId changedId;
    ApplicationId clearedId;
    try (TestCluster cluster = new TestCluster(settings)) {
      Reporter reporter = cluster.getScheduler().getReporter();
      changedId =
          cluster
              .submitJob(cluster.newJob("deadline=1h").withWaitForAppAcceptedState(true))
              .getApp()
              .getApplicationId();
      clearedId =
          cluster
              .submitJob(cluster.newJob("deadline=1h").withWaitForAppAcceptedState(true))
              .getApp()
              .getApplicationId();
      assertThat(reporter.changeDeadline(changedId, Optional.of(FUTURE_DEADLINE))).isTrue();
      assertThat(reporter.changeDeadline(clearedId, Optional.empty())).isTrue();

      cluster.getResourceManager().getRMStateStore().updateFencedState();
      assertThatIOException()
          .isThrownBy(() -> reporter.changeDeadline(changedId, Optional.empty()));
      assertThat(reporter.findJobMetadata(changedId.toString()).deadline().atMs())
          .isEqualTo(FUTURE_DEADLINE.toEpochMilli());
    }
    try (TestCluster cluster = new TestCluster(settings)) {
      cluster.addNode(1, 4);
      cluster.runFor(2);
      Map<String, JobForecast> jobs = cluster.getScheduler().getReporter().getForecast().jobs();
      assertThat(jobs.get(changedId.toString()).details().deadline())
          .isEqualTo(new Deadline(FUTURE_DEADLINE.toEpochMilli(), Deadline.Source.CHANGED));
      assertThat(jobs.get(clearedId.toString()).details().deadline()).isNull();
    }
  }
}
