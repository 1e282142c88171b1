package org.yarndeadline.history;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import org.yarndeadline.estimate.EstimatorState;
import org.yarndeadline.estimate.NameMasks;
import org.yarndeadline.pipeline.PipelineDag;

/** Converts history files of earlier versions to the current one. */
final class HistoryMigrations {
  private HistoryMigrations() {}

  /** Adds the fields that {@code version} lacks to {@code tree}. */
  static void addFields(ObjectNode tree, int version, ObjectMapper json) {
    if (version < 2) {
      tree.putArray("pipelines");
    }
    if (version < 3) {
      tree.set("calibration", json.valueToTree(StoredCalibration.NONE));
    }
    for (JsonNode pipeline : tree.path("pipelines")) {
      if (version < 4 && pipeline instanceof ObjectNode fields) {
        fields.putObject("failures");
        for (JsonNode stage : pipeline.path("stages")) {
          if (stage instanceof ObjectNode stageFields) {
            stageFields.putArray("mix").add(1.0);
          }
        }
      }
      if (version < 5 && pipeline instanceof ObjectNode fields) {
        fields.put("rule", "");
      }
    }
    if (version < 5) {
      for (JsonNode runs : tree.findValues("runs")) {
        if (runs instanceof ObjectNode fields) {
          fields.put("declaredRuntimeMs", 0.0);
        }
      }
      tree.set("recovery", json.valueToTree(StoredRecovery.of(RecoveryState.NONE)));
    }
  }

  /**
   * Masks the names of a file of version 4 or earlier as jobs' names are masked now. Where several
   * then have one name, the latest takes precedence when they are restored.
   */
  static HistorySnapshot maskNames(HistorySnapshot stored) {
    EstimatorState estimates = stored.estimates();
    List<EstimatorState.RecurringJob> profiles = new ArrayList<>();
    for (EstimatorState.RecurringJob job : estimates.profiles()) {
      String name = NameMasks.maskRunValues(job.name());
      if (mayBeDeclared(job.name())) {
        profiles.add(job);
      }
      profiles.add(
          new EstimatorState.RecurringJob(job.user(), job.framework(), name, job.profile()));
    }
    List<PipelineDag> pipelines = new ArrayList<>();
    for (PipelineDag dag : stored.pipelines()) {
      PipelineDag masked = dag.withNames(NameMasks::maskRunValues);
      if (mayBeDeclared(dag.key().name())) {
        // Only one of the two may expect runs, or capacity would be reserved twice.
        pipelines.add(dag);
        masked =
            new PipelineDag(
                masked.key(), masked.stages(), PipelineDag.Runs.NONE, masked.failureCounts());
      }
      pipelines.add(masked);
    }
    return new HistorySnapshot(
        new EstimatorState(
            profiles, estimates.priors(), estimates.hosts(), estimates.corrections()),
        pipelines,
        stored.forecasts(),
        stored.recovery());
  }

  /** A name that was never masked may be from a tag, which is used as it is, dates included. */
  private static boolean mayBeDeclared(String name) {
    return !name.contains(NameMasks.MASK) && !NameMasks.maskRunValues(name).equals(name);
  }
}
