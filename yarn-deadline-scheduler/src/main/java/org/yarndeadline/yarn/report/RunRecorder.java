package org.yarndeadline.yarn.report;

import java.time.ZoneId;
import java.util.HashMap;
import java.util.Map;
import org.yarndeadline.forecast.RunForecast;
import org.yarndeadline.history.OutcomeLog;
import org.yarndeadline.outcome.Outcome;
import org.yarndeadline.outcome.OutcomeFactory;

/**
 * Keeps exactly one outcome for each pipeline run in the log. A run may close many hours after its
 * last stage, so it is recorded once it has had all its known stages, and the outcome is withdrawn
 * if another follows. Only the round thread, or one that excludes rounds, uses it.
 */
final class RunRecorder {
  /** Workflow engines submit a next stage within this time. */
  private static final long IDLE_TIMEOUT_MS = 60_000;

  private final OutcomeFactory outcomeFactory;
  private final OutcomeLog outcomeLog;

  /** The recorded outcomes of the runs that have not closed, by run id. */
  private final Map<String, Outcome> provisionalOutcomes = new HashMap<>();

  RunRecorder(OutcomeFactory outcomeFactory, OutcomeLog outcomeLog) {
    this.outcomeFactory = outcomeFactory;
    this.outcomeLog = outcomeLog;
  }

  void updateRun(RunForecast run, long wallMs, String mode, ZoneId zone) {
    if (run.state() == RunForecast.State.CLOSED || !run.runPlan().hasStarted()) {
      return;
    }
    String runId = run.runPlan().id();
    Outcome recorded = provisionalOutcomes.get(runId);
    if (recorded != null
        && !(run.hasSucceeded() && recorded.id().equals(run.runPlan().getLastStage().id()))) {
      outcomeLog.withdraw(recorded);
      provisionalOutcomes.remove(runId);
    } else if (recorded == null
        && run.hasSucceeded()
        && !run.runPlan().reconstructed()
        && run.finishMs().orElseThrow() + IDLE_TIMEOUT_MS <= wallMs) {
      Outcome outcome = outcomeFactory.createRunOutcome(run, mode, zone);
      provisionalOutcomes.put(runId, outcome);
      outcomeLog.add(outcome);
    }
  }

  /** Returns the final outcome of {@code run}. */
  Outcome closeRun(RunForecast run, String mode, ZoneId zone) {
    Outcome outcome = outcomeFactory.createRunOutcome(run, mode, zone);
    Outcome recorded = provisionalOutcomes.remove(run.runPlan().id());
    if (recorded == null || !recorded.id().equals(outcome.id())) {
      outcomeLog.add(outcome);
    }
    outcomeFactory.removeStages(run.runPlan());
    return outcome;
  }
}
