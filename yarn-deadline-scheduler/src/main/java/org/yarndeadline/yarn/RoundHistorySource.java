package org.yarndeadline.yarn;

import org.yarndeadline.history.HistorySnapshot;
import org.yarndeadline.history.HistorySource;
import org.yarndeadline.model.Snapshot;
import org.yarndeadline.yarn.index.ClusterIndex;
import org.yarndeadline.yarn.report.Reporter;

/** Gives the history thread access to the learned state, synchronized with rounds. */
record RoundHistorySource(Round round, ClusterIndex index, Reporter reporter, Recovery recovery)
    implements HistorySource {

  @Override
  public HistorySnapshot exportSnapshot() {
    return round.runBetweenRounds(() -> {
      reporter.processClosedRuns();
      return new HistorySnapshot(
          index.getEstimator().exportState(index.getNowMs()),
          index.getPipelines().getDags(),
          reporter.getForecaster().exportState(),
          recovery.exportState());
    });
  }

  @Override
  public void restoreSnapshot(HistorySnapshot history) {
    round.runBetweenRounds(() -> {
      index.getEstimator().restoreState(history.estimates(), index.getNowMs());
      index.getPipelines().restoreDags(history.pipelines());
      reporter.getForecaster().restoreState(history.forecasts());
      recovery.restoreState(history.recovery());
      return history;
    });
    index.invalidateAll();
  }

  @Override
  public void recoverOutcomes() {
    round.runBetweenRounds(() -> {
      recovery.recoverOutcomes();
      return recovery;
    });
  }

  @Override
  public void drainPendingEvents() {
    round.runBetweenRounds(() -> {
      Snapshot snapshot = index.createSnapshot();
      reporter.processCompletions();
      return snapshot;
    });
  }
}
