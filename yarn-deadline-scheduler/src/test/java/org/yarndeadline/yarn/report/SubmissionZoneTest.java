package org.yarndeadline.yarn.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import java.time.ZoneId;
import java.util.Map;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;
import org.junit.jupiter.params.provider.ValueSource;

class SubmissionZoneTest {
  static RMApp createMockApp(Map<String, String> properties) {
    RMApp app = mock(RMApp.class);
    when(app.getApplicationSubmissionContext())
        .thenReturn(StoredDeadlineTest.createSubmissionContext(properties));
    return app;
  }

  @ParameterizedTest
  @CsvFileSource(resources = "submitted-in-v1.csv")
  void version1IsReadAndWrittenAsInTheFixture(String key, String text, ZoneId zone) {
    assertThat(SubmissionZone.readFrom(createMockApp(Map.of(key, text)))).contains(zone);

    RMApp app = createMockApp(Map.of("other", "kept"));
    SubmissionZone.writeTo(app, zone);
    assertThat(app.getApplicationSubmissionContext().getApplicationSchedulingPropertiesMap())
        .isEqualTo(Map.of(key, text, "other", "kept"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"v2:Asia/Tokyo", "Asia/Tokyo", "", "v1:", "v1:Mars/Olympus"})
  void unparsableValueIsTreatedAsAbsent(String text) {
    assertThat(SubmissionZone.readFrom(createMockApp(Map.of(SubmissionZone.KEY, text)))).isEmpty();
  }
}
