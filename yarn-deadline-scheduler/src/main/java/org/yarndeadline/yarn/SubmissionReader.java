package org.yarndeadline.yarn;

import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.yarndeadline.deadline.JobDeadlineResolver;
import org.yarndeadline.deadline.JobTags;
import org.yarndeadline.deadline.RunStartRegistry;
import org.yarndeadline.deadline.Submission;
import org.yarndeadline.yarn.index.ClusterIndex;
import org.yarndeadline.yarn.report.StoredDeadline;
import org.yarndeadline.yarn.report.StoredInstant;
import org.yarndeadline.yarn.report.SubmissionZone;

/** Derives a job's spec and deadline from its application and what was stored with it. */
final class SubmissionReader {
  /**
   * An offset that no real zone has. A deadline that parses to the same instant in this zone and in
   * the RM's zone is zone-independent.
   */
  private static final ZoneId SENTINEL_ZONE = ZoneOffset.ofTotalSeconds(1);

  final RunStartRegistry runStarts = new RunStartRegistry();
  private final CapacityScheduler scheduler;
  private final ClusterIndex index;
  private final AtomicLong sequence = new AtomicLong();

  SubmissionReader(CapacityScheduler scheduler, ClusterIndex index) {
    this.scheduler = scheduler;
    this.index = index;
  }

  long getNextSequence() {
    return sequence.incrementAndGet();
  }

  /**
   * Parses the submission. A local-time deadline is interpreted in the time zone in effect at
   * submission, also after a failover to an RM in another zone.
   */
  Submission readSubmission(
      ApplicationId id, String user, Optional<RMApp> app, long submittedAtMs, boolean recovered) {
    Set<String> rawTags = app.map(RMApp::getApplicationTags).orElse(Set.of());
    ZoneId zone =
        app.filter(rmApp -> recovered)
            .flatMap(SubmissionZone::readFrom)
            .orElse(index.getSettings().getSchedulerSettings().timeZone());
    Submission submission =
        new Submission(
            new Submission.Application(
                id.toString(),
                getNextSequence(),
                user,
                app.map(RMApp::getName).orElse(""),
                app.map(RMApp::getApplicationType).orElse(""),
                rawTags,
                submittedAtMs),
            zone);
    Optional<Instant> deadline = submission.getTags().deadline();
    Instant submittedAt = Instant.ofEpochMilli(submittedAtMs);
    if (deadline.isPresent()
        && !deadline.equals(JobTags.parse(rawTags, submittedAt, SENTINEL_ZONE).deadline())) {
      app.ifPresent(rmApp -> SubmissionZone.writeTo(rmApp, zone));
    }
    return submission;
  }

  /**
   * @param queueName a short name or a full path
   */
  JobDeadlineResolver createTerms(
      Submission submission, String queueName, Optional<RMApp> app, boolean recovered) {
    CSQueue queue = scheduler.getQueue(queueName);
    JobDeadlineResolver terms =
        new JobDeadlineResolver(
            submission,
            queue == null ? queueName : queue.getQueuePath(),
            index::getSettings,
            runStarts);
    Optional<RMApp> recoveredApp = app.filter(rmApp -> recovered);
    recoveredApp.flatMap(StoredInstant.RUN_STARTED::readFrom).ifPresent(terms::restoreRunStart);
    recoveredApp.flatMap(StoredInstant.WORK_STARTED::readFrom).ifPresent(terms::restoreSession);
    app.map(RMApp::getApplicationSubmissionContext)
        .flatMap(StoredDeadline::readFrom)
        .ifPresent(stored -> terms.overrideDeadline(stored.deadline()));
    return terms;
  }

  /** Returns the terms of {@code app}, which ended under a previous ResourceManager. */
  JobDeadlineResolver readEndedJob(RMApp app) {
    Optional<RMApp> rmApp = Optional.of(app);
    Submission submission =
        readSubmission(
            app.getApplicationId(),
            app.getUser(),
            rmApp,
            app.getSubmitTime(),
            /* recovered= */ true);
    JobDeadlineResolver terms =
        createTerms(submission, app.getQueue(), rmApp, /* recovered= */ true);
    if (terms.isSession()) {
      // When its last work ended is unknown, so it counts as a miss only if that was stored.
      terms.markIdle(terms.getWorkStartMs());
    }
    return terms;
  }
}
