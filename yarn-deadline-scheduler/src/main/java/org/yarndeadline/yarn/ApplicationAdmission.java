package org.yarndeadline.yarn;

import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.service.Service;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppEventType;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplication;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAttemptAddedSchedulerEvent;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.yarndeadline.deadline.Deadlines;
import org.yarndeadline.deadline.JobDeadlineResolver;
import org.yarndeadline.deadline.JobTags;
import org.yarndeadline.deadline.Submission;
import org.yarndeadline.settings.SettingValues;
import org.yarndeadline.yarn.index.ClusterIndex;
import org.yarndeadline.yarn.index.JobEntry;
import org.yarndeadline.yarn.report.Reporter;
import org.yarndeadline.yarn.report.StoredInstant;

/** Parses a new application's tags, and rejects the application if its deadline is invalid. */
final class ApplicationAdmission {
  private static final Logger LOG = LoggerFactory.getLogger(ApplicationAdmission.class);

  private static final SettingValues DEFAULT_SETTINGS = new SettingValues(Map.of());

  private static final String ADMISSION_FAILURE_WARNING =
      "Its tags and rules are ignored, because its admission threw an exception; see the"
          + " ResourceManager's log.";

  private final CapacityScheduler scheduler;
  private final ClusterIndex index;
  private final Reporter reporter;
  private final SubmissionReader reader;

  ApplicationAdmission(
      CapacityScheduler scheduler, ClusterIndex index, Reporter reporter, SubmissionReader reader) {
    this.reader = reader;
    this.scheduler = scheduler;
    this.index = index;
    this.reporter = reporter;
  }

  void admitApplication(AppAddedSchedulerEvent event, Runnable delegate) {
    ApplicationId id = event.getApplicationId();
    RMContext context = scheduler.getRMContext();
    Optional<RMApp> app = Optional.ofNullable(context.getRMApps().get(id));
    long submittedAtMs = app.map(RMApp::getSubmitTime).orElseGet(scheduler.getClock()::getTime);
    // An application without an attempt is recovered like a new one, but before the scheduler
    // starts.
    boolean recovered = event.getIsAppRecovering() || !scheduler.isInState(Service.STATE.STARTED);
    Submission submission =
        reader.readSubmission(id, event.getUser(), app, submittedAtMs, recovered);
    JobTags tags = submission.getTags();
    if (!tags.errors().isEmpty()) {
      String tagErrors = String.join(" ", tags.errors());
      if (!recovered && !index.getSettings().isWatchMode()) {
        String message =
            "Application %s was rejected. %s Give %s."
                .formatted(id, tagErrors, Deadlines.VALID_FORMS);
        context
            .getDispatcher()
            .getEventHandler()
            .handle(new RMAppEvent(id, RMAppEventType.APP_REJECTED, message));
        return;
      }
      LOG.warn("Accepting application {} and ignoring its invalid tags. {}", id, tagErrors);
    }

    JobDeadlineResolver terms = reader.createTerms(submission, event.getQueue(), app, recovered);
    if (terms.getStartMs() < submittedAtMs) {
      app.ifPresent(rmApp -> StoredInstant.RUN_STARTED.writeTo(rmApp, terms.getStartMs()));
    }
    delegate.run();
    SchedulerApplication<?> accepted = scheduler.getSchedulerApplications().get(id);
    if (accepted != null) {
      terms.applySettings(((CSQueue) accepted.getQueue()).getQueuePath());
      JobEntry entry =
          new JobEntry(id, app.orElse(null), submittedAtMs, terms, event.getIsAppRecovering());
      List<String> tagWarnings =
          Stream.concat(tags.errors().stream(), tags.warnings().stream()).toList();
      addJob(entry, app, tagWarnings);
    }
  }

  /**
   * Indexes the application of {@code event} if CapacityScheduler accepted it but {@link
   * #admitApplication} threw, because rounds schedule only indexed jobs. Evaluates no tag, name,
   * rule or default deadline, any of which may have caused the exception.
   */
  void indexIfMissing(AppAttemptAddedSchedulerEvent event) {
    ApplicationId id = event.getApplicationAttemptId().getApplicationId();
    SchedulerApplication<?> accepted =
        index.containsJob(id) ? null : scheduler.getSchedulerApplications().get(id);
    if (accepted == null) {
      return;
    }
    LOG.warn("Scheduling application {} without a deadline. {}", id, ADMISSION_FAILURE_WARNING);
    Optional<RMApp> app = Optional.ofNullable(scheduler.getRMContext().getRMApps().get(id));
    long submittedAtMs = app.map(RMApp::getSubmitTime).orElseGet(scheduler.getClock()::getTime);
    Submission submission =
        new Submission(
            new Submission.Application(
                id.toString(),
                reader.getNextSequence(),
                accepted.getUser(),
                /* name= */ "",
                app.map(RMApp::getApplicationType).orElse(""),
                /* tags= */ Set.of(),
                submittedAtMs),
            ZoneOffset.UTC);
    JobDeadlineResolver terms =
        new JobDeadlineResolver(
            submission,
            ((CSQueue) accepted.getQueue()).getQueuePath(),
            () -> DEFAULT_SETTINGS,
            reader.runStarts);
    addJob(
        new JobEntry(id, app.orElse(null), submittedAtMs, terms, event.getIsAttemptRecovering()),
        app,
        List.of(ADMISSION_FAILURE_WARNING));
  }

  /** Indexes {@code entry} even if its report cannot be created. */
  private void addJob(JobEntry entry, Optional<RMApp> app, List<String> tagWarnings) {
    try {
      app.ifPresent(rmApp -> reporter.onJobAdded(entry, rmApp, tagWarnings));
    } finally {
      index.onJobAdded(entry);
    }
  }
}
