package org.yarndeadline.history;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.yarndeadline.estimate.Estimate;
import org.yarndeadline.estimate.Estimator;
import org.yarndeadline.estimate.EstimatorState;
import org.yarndeadline.estimate.Profile;
import org.yarndeadline.estimate.ProfileNames;
import org.yarndeadline.forecast.Forecaster;
import org.yarndeadline.model.Framework;
import org.yarndeadline.pipeline.PipelineDag;
import org.yarndeadline.pipeline.RunState;

/** The fixtures represent deployed history files, and must never change. */
class StoredHistoryTest {
  static byte[] readVersionOneFixture() throws IOException {
    return readFixture(1);
  }

  private static byte[] readFixture(int version) throws IOException {
    try (InputStream in =
        StoredHistoryTest.class.getResourceAsStream("history-v" + version + ".json")) {
      return in.readAllBytes();
    }
  }

  @Test
  void versionOneMigratesWithoutDataLoss() throws IOException {
    HistorySnapshot history = StoredHistory.parseSnapshot(readVersionOneFixture());
    EstimatorState learned = history.estimates();

    assertThat(learned.profiles())
        .containsExactly(
            new EstimatorState.RecurringJob(
                "ann",
                Framework.MAPREDUCE,
                "nightly",
                new Profile(3, 420_000, 4.3e9, 900_000, 60_000, 1, 0.25, 0.01, 0)));
    assertThat(learned.hosts())
        .containsExactly(
            new EstimatorState.Host("127.0.1.1", List.of(new EstimatorState.Speed("ann", 2, 12))));
    ObjectMapper json = new ObjectMapper();
    ObjectNode migrated = (ObjectNode) json.readTree(readVersionOneFixture());
    migrated.putArray("pipelines");
    assertThat(json.readTree(StoredHistory.serializeSnapshot(history)))
        .isEqualTo(migrateToVersionFive(migrateToVersionThree(migrated)));
  }

  @Test
  void versionTwoMigratesWithoutDataLoss() throws IOException {
    HistorySnapshot history = StoredHistory.parseSnapshot(readFixture(2));

    PipelineDag billing = history.pipelines().getFirst();
    assertThat(billing.key()).isEqualTo(new PipelineDag.Key("ann", "billing", false));
    assertThat(billing.runs().starts().startsMs()).hasSize(3);
    assertThat(billing.stages())
        .extracting(
            stage -> stage.name() + " " + stage.dependencyMask() + " " + stage.profile().runMs())
        .containsExactly("extract 0 300000.0", "rates 0 120000.0", "load 3 600000.0");
    ObjectMapper json = new ObjectMapper();
    assertThat(json.readTree(StoredHistory.serializeSnapshot(history)))
        .isEqualTo(
            migrateToVersionFive(
                migrateToVersionThree((ObjectNode) json.readTree(readFixture(2)))));
  }

  @Test
  void versionThreeMigratesWithoutDataLoss() throws IOException {
    HistorySnapshot history = StoredHistory.parseSnapshot(readFixture(3));
    Forecaster forecaster = new Forecaster();
    forecaster.restoreState(history.forecasts());
    Estimator estimator = new Estimator(_ -> 0);
    estimator.restoreState(history.estimates(), 0);

    assertThat(forecaster.exportState().getFirst().weights())
        .containsEntry("ALWAYS", List.of(-0.3, 0.1, 0.6));
    assertThat(estimator.exportState(0).corrections())
        .containsExactly(
            new EstimatorState.Correction(Framework.TEZ, Estimate.Basis.HISTORY, 40, 0.25));
    ObjectMapper json = new ObjectMapper();
    assertThat(json.readTree(StoredHistory.serializeSnapshot(history)))
        .isEqualTo(migrateToVersionFive((ObjectNode) json.readTree(readFixture(3))));
  }

  @Test
  void versionFourMigratesWithoutDataLoss() throws IOException {
    HistorySnapshot history = StoredHistory.parseSnapshot(readFixture(4));

    PipelineDag billing = history.pipelines().getFirst();
    assertThat(billing.failureCounts()).containsExactly(Map.entry("load", 2));
    assertThat(billing.stages().getLast().mix().getRatios()).containsExactly(0.05, 0.01, 1.0);
    ObjectMapper json = new ObjectMapper();
    assertThat(json.readTree(StoredHistory.serializeSnapshot(history)))
        .isEqualTo(addVersionFiveFields((ObjectNode) json.readTree(readFixture(4))));
  }

  @Test
  void versionFiveRoundTripsUnchanged() throws IOException {
    HistorySnapshot history = StoredHistory.parseSnapshot(readFixture(5));

    RunState run = history.recovery().openRuns().getFirst();
    assertThat(run.jobs())
        .extracting(job -> job.stage() + " " + job.succeeded() + " " + job.endedAtMs().isPresent())
        .containsExactly("extract true true", "load false false");
    assertThat(history.pipelines().getFirst().runs().rule()).isEqualTo("billing");
    ObjectMapper json = new ObjectMapper();
    assertThat(json.readTree(StoredHistory.serializeSnapshot(history)))
        .isEqualTo(json.readTree(readFixture(5)));
  }

  /** The second column is the key that version 4 had for the job name in the first. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "load 2027-01-02T06:00 | load #-#-#t#:#",
        "report Jan05 | report jan#",
        "etl-step2 Fri Jan 08 06:00:00 UTC 2027 | etl-step2 fri jan # #:#:# utc #",
        "copy 0b1c2d3e-aaaa-4bcd-8123-0123456789ab | copy #-aaaa-#-#-#"
      })
  void versionFourNamesBecomeTodaysNames(String jobName, String storedName) throws IOException {
    String text =
        new String(readFixture(4), UTF_8)
            .replace("nightly", storedName)
            .replace("extract", storedName);

    HistorySnapshot history = StoredHistory.parseSnapshot(text.getBytes(UTF_8));

    assertThat(history.estimates().profiles())
        .extracting(EstimatorState.RecurringJob::name)
        .containsExactly(ProfileNames.of(jobName));
    assertThat(history.pipelines().getFirst().stages().getFirst().name())
        .isEqualTo(ProfileNames.of(jobName));
  }

  @Test
  void versionFourPipelineWithADateOpensUnderItsTagAndUnderItsMaskedName() throws IOException {
    String text = new String(readFixture(4), UTF_8).replace("billing", "views-2027-1-8-5");

    List<PipelineDag> pipelines = StoredHistory.parseSnapshot(text.getBytes(UTF_8)).pipelines();

    assertThat(pipelines)
        .filteredOn(dag -> !dag.key().singleJob())
        .extracting(dag -> dag.key().name() + " " + dag.runs().starts().startsMs().size())
        .containsExactly("views-2027-1-8-5 3", "views-# 0");
  }

  private static ObjectNode migrateToVersionFive(ObjectNode olderJson) {
    olderJson
        .get("pipelines")
        .forEach(pipeline -> {
          ((ObjectNode) pipeline).putObject("failures");
          pipeline.get("stages").forEach(stage -> ((ObjectNode) stage).putArray("mix").add(1.0));
        });
    return addVersionFiveFields(olderJson);
  }

  private static ObjectNode addVersionFiveFields(ObjectNode olderJson) {
    olderJson.findValues("runs").forEach(runs -> ((ObjectNode) runs).put("declaredRuntimeMs", 0.0));
    olderJson.get("pipelines").forEach(pipeline -> ((ObjectNode) pipeline).put("rule", ""));
    ObjectNode recovery =
        olderJson.put("version", 5).putObject("recovery").put("recordingSinceMs", 0);
    List.of("runs", "closedJobs", "runStarts").forEach(recovery::putArray);
    recovery.putObject("properties");
    return olderJson;
  }

  private static ObjectNode migrateToVersionThree(ObjectNode olderJson) {
    ObjectNode calibration = olderJson.put("version", 3).putObject("calibration");
    calibration.putArray("estimates");
    calibration.putArray("forecasts");
    return olderJson;
  }
}
