package org.yarndeadline.yarn;

import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.yarndeadline.deadline.Deadline;
import org.yarndeadline.deadline.JobDeadlineResolver;
import org.yarndeadline.history.RecoveryState;
import org.yarndeadline.model.EndedJob;
import org.yarndeadline.pipeline.RunState;
import org.yarndeadline.yarn.index.ClusterIndex;
import org.yarndeadline.yarn.report.Reporter;
import org.yarndeadline.yarn.report.SchedulingProperties;

/**
 * Carries jobs and runs over a restart or a failover, from YARN's state store and the history file.
 * Callers exclude rounds, and one another.
 */
final class Recovery {
  /** An application in one of these states has its final state in the state store. */
  private static final Set<RMAppState> ENDED_STATES =
      Set.of(RMAppState.FINISHING, RMAppState.FINISHED, RMAppState.FAILED, RMAppState.KILLED);

  private final CapacityScheduler scheduler;
  private final ClusterIndex index;
  private final Reporter reporter;
  private final SubmissionReader submissionReader;
  private final Consumer<Runnable> exceptionGuard;

  /** Those that ended under a previous ResourceManager, until their outcomes are recovered. */
  private List<RMApp> endedApps = List.of();

  private long recordingSinceMs;

  Recovery(
      CapacityScheduler scheduler,
      ClusterIndex index,
      Reporter reporter,
      SubmissionReader submissionReader,
      Consumer<Runnable> exceptionGuard) {
    this.scheduler = scheduler;
    this.index = index;
    this.reporter = reporter;
    this.submissionReader = submissionReader;
    this.exceptionGuard = exceptionGuard;
  }

  /**
   * Restores the ended stages of pipeline runs, which give each run's start time and progress. YARN
   * recovers ended applications without notifying the scheduler.
   */
  void start() {
    recordingSinceMs = reporter.getWallClockMs();
    endedApps =
        getApps().values().stream()
            .filter(app -> app.isAppInCompletedStates() && !app.getAppAttempts().isEmpty())
            .filter(app -> !index.containsJob(app.getApplicationId()))
            .sorted(Comparator.comparingLong(RMApp::getSubmitTime))
            .toList();
    for (RMApp app : endedApps) {
      exceptionGuard.accept(() -> restoreStage(app));
    }
    index.invalidateAll();
  }

  /** Records the jobs that have ended while their AM containers have not exited yet. */
  void stop() {
    getApps()
        .forEach((id, app) -> {
          if (index.containsJob(id) && ENDED_STATES.contains(app.getState())) {
            index.onJobRemoved(id);
            reporter.onJobRemoved(id);
          }
        });
  }

  RecoveryState exportState() {
    Map<String, Map<String, String>> propertiesByJobId = new TreeMap<>();
    Set<String> retainedIds = new HashSet<>();
    getApps()
        .forEach((id, app) -> {
          retainedIds.add(id.toString());
          Map<String, String> properties = SchedulingProperties.getOwnProperties(app);
          if (!properties.isEmpty()) {
            propertiesByJobId.put(id.toString(), properties);
          }
        });
    List<RunState> openRuns = index.getPipelines().exportOpenRuns();
    Set<List<String>> openRunNames = new HashSet<>();
    openRuns.forEach(run -> openRunNames.add(List.of(run.pipeline().user(), run.name())));
    return new RecoveryState(
        recordingSinceMs,
        openRuns,
        index.getPipelines().exportClosedJobIds(retainedIds::contains),
        submissionReader.runStarts.exportStarts(
            run -> openRunNames.contains(List.of(run.user(), run.run()))),
        propertiesByJobId);
  }

  void restoreState(RecoveryState stored) {
    recordingSinceMs = Math.min(recordingSinceMs, stored.recordingSinceMs());
    stored.runStartsMs().forEach(submissionReader.runStarts::registerSubmission);
    Set<String> liveIds = new HashSet<>();
    getApps()
        .forEach((id, app) -> {
          if (index.containsJob(id)) {
            liveIds.add(id.toString());
          }
          Map<String, String> properties = stored.propertiesByJobId().get(id.toString());
          if (properties != null) {
            SchedulingProperties.restoreOwnProperties(app, properties);
            reporter.onPropertiesRestored(id);
          }
        });
    index
        .getPipelines()
        .restoreRuns(stored.openRuns(), stored.closedJobIds(), liveIds::contains, index.getNowMs());
  }

  /** Offers the outcome of each ended job to the log, which skips those that are recorded. */
  void recoverOutcomes() {
    for (RMApp app : endedApps) {
      if (app.getFinishTime() >= recordingSinceMs) {
        exceptionGuard.accept(
            () -> reporter.onJobRecovered(app, submissionReader.readEndedJob(app)));
      }
    }
    endedApps = List.of();
  }

  private void restoreStage(RMApp app) {
    JobDeadlineResolver terms = submissionReader.readEndedJob(app);
    if (terms.getSpec().stage().isPresent()) {
      EndedJob stage =
          new EndedJob(
              terms.getSpec(),
              terms.getQueue(),
              Stream.ofNullable(terms.getDeadline()).mapToLong(Deadline::atMs).findAny(),
              app.getSubmitTime(),
              app.getFinishTime(),
              app.getFinalApplicationStatus() == FinalApplicationStatus.SUCCEEDED);
      index.getPipelines().restoreEndedStage(stage, index.getNowMs());
    }
  }

  private Map<ApplicationId, RMApp> getApps() {
    return scheduler.getRMContext().getRMApps();
  }
}
