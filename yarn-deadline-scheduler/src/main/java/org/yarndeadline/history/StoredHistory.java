package org.yarndeadline.history;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.List;
import org.yarndeadline.estimate.EstimatorState;
import org.yarndeadline.model.Framework;

/**
 * The history file's format: this record as JSON. Component names are the field names in existing
 * files, so renaming one needs a new version and a migration from the old one.
 */
record StoredHistory(
    int version,
    List<Recurring> profiles,
    List<Prior> priors,
    List<Host> hosts,
    List<StoredPipeline> pipelines,
    StoredCalibration calibration,
    StoredRecovery recovery) {
  static final int VERSION = 5;

  @JsonIgnoreProperties(ignoreUnknown = true)
  record Header(int version) {}

  /**
   * Without Kerberos, a client can choose a user name of any length. Entries with a longer name are
   * not stored.
   */
  private static final int MAX_USER_LENGTH = 100;

  private static final ObjectMapper JSON =
      new ObjectMapper()
          .enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
          .enable(DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  record Recurring(String user, String framework, String name, StoredRuns runs) {
    boolean hasValidValues() {
      return user.length() <= MAX_USER_LENGTH && runs.hasValidValues();
    }
  }

  record Prior(String framework, StoredRuns runs) {}

  record Host(String name, List<Speed> speeds) {}

  record Speed(String user, double speed, double weight) {
    boolean hasValidValues() {
      return user.length() <= MAX_USER_LENGTH && StoredRuns.arePositive(speed, weight);
    }
  }

  static byte[] serializeSnapshot(HistorySnapshot snapshot) throws IOException {
    EstimatorState estimatorState = snapshot.estimates();
    return JSON.writeValueAsBytes(
        new StoredHistory(
            VERSION,
            estimatorState.profiles().stream()
                .map(job ->
                    new Recurring(
                        job.user(),
                        job.framework().name(),
                        job.name(),
                        StoredRuns.of(job.profile())))
                .filter(Recurring::hasValidValues)
                .toList(),
            estimatorState.priors().stream()
                .map(prior -> new Prior(prior.framework().name(), StoredRuns.of(prior.profile())))
                .filter(prior -> prior.runs().hasValidValues())
                .toList(),
            estimatorState.hosts().stream().map(StoredHistory::toStoredHost).toList(),
            snapshot.pipelines().stream()
                .map(StoredPipeline::of)
                .filter(StoredHistory::isValidPipeline)
                .toList(),
            StoredCalibration.of(snapshot),
            StoredRecovery.of(snapshot.recovery())));
  }

  /**
   * Parses {@code bytes}, omitting invalid entries. Throws unless they are a complete file of a
   * version from 1 to {@link #VERSION}.
   */
  static HistorySnapshot parseSnapshot(byte[] bytes) throws IOException {
    Header header =
        JSON.readerFor(Header.class)
            .without(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
            .readValue(bytes);
    int version = header == null ? 0 : header.version();
    if (version < 1 || version > VERSION) {
      throw new IOException(
          version > VERSION
              ? "the history file has version "
                  + version
                  + ", and this release reads up to version "
                  + VERSION
              : "not a history file: the version field is missing or less than 1");
    }
    ObjectNode tree = (ObjectNode) JSON.readTree(bytes);
    HistoryMigrations.addFields(tree, version, JSON);
    StoredHistory stored = JSON.treeToValue(tree, StoredHistory.class);
    HistorySnapshot snapshot =
        new HistorySnapshot(
            toEstimatorState(stored),
            stored.pipelines.stream()
                .filter(StoredHistory::isValidPipeline)
                .map(StoredPipeline::toDag)
                .toList(),
            stored.calibration.toErrors(),
            stored.recovery.toState());
    return version < 5 ? HistoryMigrations.maskNames(snapshot) : snapshot;
  }

  private static boolean isValidPipeline(StoredPipeline pipeline) {
    return pipeline.user().length() <= MAX_USER_LENGTH && pipeline.hasValidValues();
  }

  private static EstimatorState toEstimatorState(StoredHistory stored) {
    return new EstimatorState(
        stored.profiles.stream()
            .filter(Recurring::hasValidValues)
            .map(job ->
                new EstimatorState.RecurringJob(
                    job.user, Framework.valueOf(job.framework), job.name, job.runs.toProfile()))
            .toList(),
        stored.priors.stream()
            .filter(prior -> prior.runs.hasValidValues())
            .map(prior ->
                new EstimatorState.Prior(
                    Framework.valueOf(prior.framework), prior.runs.toProfile()))
            .toList(),
        stored.hosts.stream().map(StoredHistory::fromStoredHost).toList(),
        stored.calibration.toCorrections());
  }

  private static Host toStoredHost(EstimatorState.Host host) {
    return new Host(
        host.name(),
        host.speeds().stream()
            .map(userSpeed -> new Speed(userSpeed.user(), userSpeed.speed(), userSpeed.weight()))
            .filter(Speed::hasValidValues)
            .toList());
  }

  private static EstimatorState.Host fromStoredHost(Host host) {
    return new EstimatorState.Host(
        host.name,
        host.speeds.stream()
            .filter(Speed::hasValidValues)
            .map(userSpeed ->
                new EstimatorState.Speed(userSpeed.user, userSpeed.speed, userSpeed.weight))
            .toList());
  }
}
