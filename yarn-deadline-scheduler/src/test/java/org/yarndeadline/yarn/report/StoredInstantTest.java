package org.yarndeadline.yarn.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.yarndeadline.yarn.report.SubmissionZoneTest.createMockApp;

import java.util.Map;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;
import org.junit.jupiter.params.provider.ValueSource;

class StoredInstantTest {
  @ParameterizedTest
  @CsvFileSource(resources = "run-started-v1.csv")
  void version1IsReadAndWrittenAsInTheFixture(String key, String text, long startMs) {
    assertThat(StoredInstant.RUN_STARTED.readFrom(createMockApp(Map.of(key, text))))
        .contains(startMs);

    RMApp app = createMockApp(Map.of("other", "kept"));
    StoredInstant.RUN_STARTED.writeTo(app, startMs);
    assertThat(app.getApplicationSubmissionContext().getApplicationSchedulingPropertiesMap())
        .isEqualTo(Map.of(key, text, "other", "kept"));
  }

  @ParameterizedTest
  @CsvFileSource(resources = "work-started-v1.csv")
  void version1WorkStartIsReadAndWrittenAsInTheFixture(String key, String text, long startMs) {
    assertThat(StoredInstant.WORK_STARTED.readFrom(createMockApp(Map.of(key, text))))
        .contains(startMs);
    RMApp app = createMockApp(Map.of());

    StoredInstant.WORK_STARTED.writeTo(app, startMs);

    assertThat(SchedulingProperties.getOwnProperties(app)).isEqualTo(Map.of(key, text));
  }

  @ParameterizedTest
  @ValueSource(strings = {"v2:1798869600000", "", "v1:", "v1:99999999999999999999"})
  void unparsableValueIsTreatedAsAbsent(String text) {
    assertThat(
            StoredInstant.RUN_STARTED.readFrom(
                createMockApp(Map.of(StoredInstant.RUN_STARTED.key, text))))
        .isEmpty();
  }

  @ParameterizedTest
  @CsvFileSource(resources = "missed-deadline-v1.csv")
  void version1MissedDeadlineIsReadAndWrittenAsInTheFixture(
      String key, String text, long missedAtMs) {
    assertThat(StoredInstant.MISSED.readFrom(createMockApp(Map.of(key, text))))
        .contains(missedAtMs);
    RMApp app = createMockApp(Map.of());
    StoredInstant.MISSED.writeTo(app, missedAtMs);
    assertThat(app.getApplicationSubmissionContext().getApplicationSchedulingPropertiesMap())
        .isEqualTo(Map.of(key, text));
  }
}
