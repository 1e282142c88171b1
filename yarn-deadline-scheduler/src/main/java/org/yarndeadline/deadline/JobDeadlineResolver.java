package org.yarndeadline.deadline;

import java.time.Instant;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.model.JobSpec;

/**
 * Resolves a job's effective rule, spec and deadline. In order of precedence, the deadline is the
 * latest override, the tag's, the rule's, or the queue's default. Thread-safe.
 */
public final class JobDeadlineResolver {
  private final Submission submission;
  private final Supplier<? extends DeadlineSettings> settings;
  private final RunStartRegistry runStartRegistry;
  private DeadlineSettings appliedSettings;
  private String queue;
  private Optional<Rule> rule;
  private volatile JobSpec spec;

  /** Null if the job has no run id. */
  private @Nullable AtomicLong runStartMs;

  private long appliedStartMs;

  /** The deadline of the whole job, or of its latest active period. */
  private @Nullable Deadline deadline;

  private boolean overridden;

  /** Whether {@link #deadline} belongs to an active period, and so does not apply while idle. */
  private boolean perActivePeriod;

  private boolean sessionFromStart;

  /** Whether the job has resumed work after an idle period. */
  private boolean resumed;

  /** When its work ended; empty unless it is idle. */
  private OptionalLong idleSinceMs = OptionalLong.empty();

  /** The submission time, or the start of the latest active period. */
  private long workStartMs;

  /**
   * Applies the current settings to {@code submission}.
   *
   * @param queue the full queue path
   */
  public JobDeadlineResolver(
      Submission submission,
      String queue,
      Supplier<? extends DeadlineSettings> settings,
      RunStartRegistry runStartRegistry) {
    this.submission = submission;
    this.queue = queue;
    this.settings = settings;
    this.runStartRegistry = runStartRegistry;
    workStartMs = submission.getApplication().submittedAtMs();
    appliedSettings = settings.get();
    applyRules();
  }

  public JobSpec getSpec() {
    return spec;
  }

  /** Returns the full path of its queue. */
  public synchronized String getQueue() {
    return queue;
  }

  /** Returns the name of the matching rule, or null. */
  public synchronized @Nullable String getRuleName() {
    return rule.map(Rule::name).orElse(null);
  }

  public synchronized @Nullable Deadline getDeadline() {
    return isIdleWithoutDeadline() ? null : deadline;
  }

  /**
   * Returns the deadline by which to judge the job, which ended at {@code finishedAtMs}. One that
   * passed while the job was idle was neither met nor missed, and stopping an idle job is no
   * failure.
   */
  public synchronized @Nullable Deadline getFinalDeadline(long finishedAtMs, boolean succeeded) {
    if (deadline == null || !isIdleWithoutDeadline()) {
      return deadline;
    }
    boolean passedWhileIdle =
        idleSinceMs.getAsLong() <= deadline.atMs() && deadline.atMs() < finishedAtMs;
    return succeeded && !passedWhileIdle ? deadline : null;
  }

  /** Returns when the work for its deadline ended, if the job ended at {@code finishedAtMs}. */
  public synchronized long getWorkEndMs(long finishedAtMs) {
    return isIdleWithoutDeadline() ? Math.min(idleSinceMs.getAsLong(), finishedAtMs) : finishedAtMs;
  }

  /** Returns the first submission time of the job's run, or the job's own if it has no run id. */
  public synchronized long getStartMs() {
    return runStartMs == null ? submission.getApplication().submittedAtMs() : runStartMs.get();
  }

  /** Restores the start time of the job's run from an earlier ResourceManager. */
  public synchronized void restoreRunStart(long wallMs) {
    if (runStartMs != null) {
      runStartMs.accumulateAndGet(wallMs, Math::min);
      resolveDeadline();
    }
  }

  /**
   * Overrides all other deadline sources. If {@code instant} is empty, the job has no deadline from
   * now on.
   */
  public synchronized void overrideDeadline(Optional<Instant> instant) {
    deadline = toDeadline(instant, Deadline.Source.CHANGED);
    overridden = true;
    perActivePeriod = false;
  }

  /**
   * Records that the job has had no work since {@code sinceMs}, unless it is declared no session.
   */
  public synchronized void markIdle(long sinceMs) {
    if (submission.findDeclaredSession(rule).orElse(true)) {
      idleSinceMs = OptionalLong.of(sinceMs);
    }
  }

  /**
   * Ends an idle period.
   *
   * @param newPeriod whether the job gets a new deadline even if its last one has not passed
   */
  public synchronized void markActive(long wallMs, boolean newPeriod) {
    idleSinceMs = OptionalLong.empty();
    if (newPeriod || (perActivePeriod && deadline != null && deadline.atMs() < wallMs)) {
      restoreSession(wallMs);
    }
  }

  /** Makes the job a session whose latest active period began at {@code wallMs}, or later. */
  public synchronized void restoreSession(long wallMs) {
    resumed = true;
    workStartMs = Math.max(workStartMs, wallMs);
    resolveDeadline();
  }

  public synchronized boolean isIdle() {
    return idleSinceMs.isPresent();
  }

  /** Returns whether it has no deadline only because it is idle. */
  public synchronized boolean isIdleWithoutDeadline() {
    return perActivePeriod && isIdle();
  }

  public synchronized boolean isSession() {
    return sessionFromStart || resumed;
  }

  /** Returns whether a declaration or its name shows that it is a session. */
  public synchronized boolean isSessionFromStart() {
    return sessionFromStart;
  }

  public synchronized long getWorkStartMs() {
    return workStartMs;
  }

  public synchronized boolean hasDeadlinePerActivePeriod() {
    return perActivePeriod;
  }

  /** Returns whether it has one deadline for all its work. */
  public synchronized boolean hasFixedDeadline() {
    return deadline != null && !perActivePeriod && !overridden;
  }

  /** Applies the current settings for the job's current queue, {@code queuePath}. */
  public synchronized void applySettings(String queuePath) {
    DeadlineSettings latestSettings = settings.get();
    if (!latestSettings.equals(appliedSettings) || !queuePath.equals(queue)) {
      appliedSettings = latestSettings;
      queue = queuePath;
      applyRules();
    } else if (appliedStartMs != getStartMs()) {
      resolveDeadline();
    }
  }

  private void applyRules() {
    Optional<RunStartRegistry.Key> previousRun =
        runStartMs == null ? Optional.empty() : getRunKey();
    rule = appliedSettings.getRules().findFirstMatch(submission.getApplication(), queue);
    spec = submission.buildSpec(rule);
    sessionFromStart = submission.isSession(rule);
    Optional<RunStartRegistry.Key> run = getRunKey();
    if (!run.equals(previousRun)) {
      // A run that a rule renames retains its start time.
      long knownStartMs = getStartMs();
      runStartMs =
          run.map(key -> runStartRegistry.registerSubmission(key, knownStartMs)).orElse(null);
    }
    resolveDeadline();
  }

  private Optional<RunStartRegistry.Key> getRunKey() {
    return spec.stage().flatMap(submission::findRunKey);
  }

  private void resolveDeadline() {
    appliedStartMs = getStartMs();
    if (overridden) {
      return;
    }
    boolean hasTag = submission.getTags().deadline().isPresent();
    // All stages of a run share one deadline, and a tag covers the whole job unless it says not to.
    boolean perPeriod =
        runStartMs == null
            && (hasTag
                ? submission.findDeclaredSession(rule).orElse(false)
                : spec.stage().isEmpty() || sessionFromStart);
    Instant start = Instant.ofEpochMilli(perPeriod ? workStartMs : appliedStartMs);
    Optional<String> ruleDeadline = rule.flatMap(Rule::deadline);
    if (hasTag) {
      deadline = toDeadline(submission.findTagDeadline(start.toEpochMilli()), Deadline.Source.TAG);
    } else if (spec.service()
        && (ruleDeadline.isEmpty() || rule.flatMap(Rule::service).isEmpty())) {
      // A service has a rule's deadline only if that rule sets "service".
      deadline = null;
    } else if (ruleDeadline.isPresent()) {
      deadline =
          toDeadline(
              Deadlines.parse(ruleDeadline.get(), start, appliedSettings.getTimeZone()),
              Deadline.Source.RULE);
    } else {
      deadline =
          toDeadline(
              appliedSettings.findDefaultDeadline(queue, start), Deadline.Source.QUEUE_DEFAULT);
    }
    perActivePeriod = perPeriod && deadline != null;
  }

  private static @Nullable Deadline toDeadline(Optional<Instant> instant, Deadline.Source source) {
    return instant.map(at -> new Deadline(at.toEpochMilli(), source)).orElse(null);
  }

  /** Returns whether an expiring deadline may belong to an active period that has already ended. */
  public synchronized boolean mayBeBetweenActivePeriods() {
    return isSession() || isIdle();
  }
}
