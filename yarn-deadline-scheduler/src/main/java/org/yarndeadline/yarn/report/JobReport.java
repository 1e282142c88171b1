package org.yarndeadline.yarn.report;

import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.ApplicationAccessType;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptState;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.deadline.Deadline;
import org.yarndeadline.deadline.JobDeadlineResolver;
import org.yarndeadline.forecast.ClusterForecast;
import org.yarndeadline.forecast.ForecastFormatter;
import org.yarndeadline.forecast.JobCompletion;
import org.yarndeadline.forecast.JobDetails;
import org.yarndeadline.forecast.JobForecast;
import org.yarndeadline.forecast.JobMetadata;
import org.yarndeadline.forecast.UnknownHosts;
import org.yarndeadline.model.ContainerAllocation;
import org.yarndeadline.outcome.ContainerUsage;
import org.yarndeadline.outcome.OutcomeFactory;
import org.yarndeadline.outcome.PreemptionTotals;
import org.yarndeadline.outcome.WaitTimeAccumulator;

/** The reported state of one unfinished job. Thread-safe. */
final class JobReport {
  /**
   * The diagnostics of an attempt in one of these states become the application's final
   * diagnostics.
   */
  private static final Set<RMAppAttemptState> TERMINATING_STATES =
      EnumSet.of(
          RMAppAttemptState.FINAL_SAVING,
          RMAppAttemptState.FINISHING,
          RMAppAttemptState.FINISHED,
          RMAppAttemptState.FAILED,
          RMAppAttemptState.KILLED);

  final JobDeadlineResolver terms;
  final RMApp app;
  final WaitTimeAccumulator ledger;

  private final LongSupplier wallMs;
  private final String viewAcl;
  private final AtomicReference<PreemptionTotals> preemptions =
      new AtomicReference<>(PreemptionTotals.NONE);
  private final AtomicReference<ContainerUsage> containers =
      new AtomicReference<>(ContainerUsage.NONE);
  private OptionalLong missedAtMs;
  private JobDetails metadata;
  private OptionalLong unregisteredAtMs = OptionalLong.empty();
  private @Nullable JobForecast lastForecast;
  private String diagnosticsLine = "";
  private boolean completed;

  JobReport(JobDeadlineResolver terms, RMApp app, List<String> tagWarnings, LongSupplier wallMs) {
    this.terms = terms;
    this.app = app;
    this.wallMs = wallMs;
    ledger = new WaitTimeAccumulator(app.getSubmitTime(), wallMs.getAsLong());
    missedAtMs = readMissedDeadline(app);
    // YARN drops the AM's specification as the application ends.
    viewAcl =
        Optional.ofNullable(app.getApplicationSubmissionContext())
            .map(ApplicationSubmissionContext::getAMContainerSpec)
            .map(ContainerLaunchContext::getApplicationACLs)
            .map(acls -> acls.get(ApplicationAccessType.VIEW_APP))
            .orElse("");
    JobMetadata applicationInfo =
        new JobMetadata(
            terms.getSpec().id(),
            Objects.requireNonNullElse(app.getName(), ""),
            terms.getSpec().user(),
            Objects.requireNonNullElse(app.getApplicationType(), ""),
            Stream.ofNullable(app.getApplicationTags()).flatMap(Set::stream).sorted().toList(),
            tagWarnings,
            app.getSubmitTime());
    OptionalLong launchedAtMs =
        app.getLaunchTime() > 0 ? OptionalLong.of(app.getLaunchTime()) : OptionalLong.empty();
    metadata =
        new JobDetails(
            applicationInfo,
            terms.getDeadline(),
            terms.getRuleName(),
            launchedAtMs,
            UnknownHosts.NONE,
            terms.isIdleWithoutDeadline());
  }

  /** Returns the job's metadata; the same instance until a field changes. */
  synchronized JobDetails getMetadata() {
    Deadline deadline = terms.getDeadline();
    String rule = terms.getRuleName();
    boolean idle = terms.isIdleWithoutDeadline();
    if (!Objects.equals(deadline, metadata.deadline())
        || !Objects.equals(rule, metadata.rule())
        || idle != metadata.idle()) {
      if (idle != metadata.idle() || terms.isSession()) {
        StoredInstant.WORK_STARTED.writeTo(app, terms.getWorkStartMs());
      }
      if (!Objects.equals(deadline, metadata.deadline())) {
        persistMissedDeadline();
      }
      metadata =
          new JobDetails(
              metadata.metadata(),
              deadline,
              rule,
              metadata.startedAtMs(),
              metadata.unknownHosts(),
              idle);
    }
    return metadata;
  }

  /** Applies the properties that the history file has added to the application. */
  synchronized void readRestoredProperties() {
    if (missedAtMs.isEmpty()) {
      missedAtMs = readMissedDeadline(app);
    }
    StoredInstant.WORK_STARTED.readFrom(app).ifPresent(terms::restoreSession);
  }

  private static OptionalLong readMissedDeadline(RMApp app) {
    return StoredInstant.MISSED.readFrom(app).stream().mapToLong(Long::longValue).findAny();
  }

  /** Call before replacing the deadline. If it has passed, records it as missed permanently. */
  synchronized void persistMissedDeadline() {
    Deadline previousDeadline = metadata.deadline();
    if (missedAtMs.isEmpty()
        && previousDeadline != null
        && previousDeadline.atMs() < unregisteredAtMs.orElseGet(wallMs)
        && !terms.mayBeBetweenActivePeriods()) {
      missedAtMs = OptionalLong.of(previousDeadline.atMs());
      StoredInstant.MISSED.writeTo(app, previousDeadline.atMs());
    }
  }

  /**
   * Records {@code allocation}. Returns whether its task requested only hosts without a
   * NodeManager.
   */
  synchronized boolean recordAllocation(ContainerAllocation allocation) {
    UnknownHosts unknown = metadata.unknownHosts().addTask(allocation.group());
    boolean counted = unknown.tasks() > metadata.unknownHosts().tasks();
    if (counted) {
      metadata =
          new JobDetails(
              metadata.metadata(),
              metadata.deadline(),
              metadata.rule(),
              metadata.startedAtMs(),
              unknown,
              metadata.idle());
    }
    markStarted();
    return counted;
  }

  synchronized void markStarted() {
    if (metadata.startedAtMs().isEmpty()) {
      OptionalLong atMs = OptionalLong.of(wallMs.getAsLong());
      metadata =
          new JobDetails(
              metadata.metadata(),
              metadata.deadline(),
              metadata.rule(),
              atMs,
              metadata.unknownHosts(),
              metadata.idle());
    }
  }

  /**
   * Accumulates wait time, and writes {@code jobForecast} to the application's diagnostics, which
   * CapacityScheduler may have overwritten.
   *
   * @param pageUrl the URL of the scheduler's web page; empty if it is disabled
   */
  synchronized void publishForecast(
      JobForecast jobForecast,
      ClusterForecast clusterForecast,
      String pageUrl,
      boolean aclsEnabled) {
    if (completed) {
      return;
    }
    ledger.update(jobForecast, clusterForecast);
    RMAppAttempt attempt = app.getCurrentAppAttempt();
    if (attempt == null) {
      return;
    }
    RMAppAttemptState state = attempt.getAppAttemptState();
    String currentDiagnostics = attempt.getDiagnostics();
    boolean lineUnchanged =
        !diagnosticsLine.isEmpty() && diagnosticsLine.equals(currentDiagnostics);
    // CapacityScheduler's only diagnostic for a running attempt reports an invalid request, which
    // takes precedence.
    if (state == RMAppAttemptState.RUNNING
        ? !lineUnchanged && !currentDiagnostics.isEmpty()
        : TERMINATING_STATES.contains(state)) {
      return;
    }
    if (lastForecast == null
        || !ForecastFormatter.hasEquivalentDiagnostics(lastForecast, jobForecast)) {
      lastForecast = jobForecast;
      diagnosticsLine =
          ForecastFormatter.formatDiagnostics(
                  jobForecast, clusterForecast.zone(), /* namesOtherStages= */ !aclsEnabled)
              + (pageUrl.isEmpty() ? "" : " See " + pageUrl + "#job=" + jobForecast.id());
    }
    attempt.updateAMLaunchDiagnostics(diagnosticsLine);
  }

  /**
   * Clears the diagnostics line if the attempt is terminating. {@link #publishForecast} no longer
   * writes it after that.
   */
  synchronized void onAttemptChanged(ApplicationAttemptId id) {
    RMAppAttempt attempt = app.getRMAppAttempt(id);
    if (attempt != null
        && TERMINATING_STATES.contains(attempt.getAppAttemptState())
        && diagnosticsLine.equals(attempt.getDiagnostics())) {
      attempt.updateAMLaunchDiagnostics(null);
    }
  }

  void recordPreemption(PreemptionTotals preemption) {
    preemptions.accumulateAndGet(preemption, PreemptionTotals::plus);
  }

  void recordContainer(long memoryMb, boolean isAm) {
    containers.updateAndGet(usage -> usage.addContainer(memoryMb, isAm));
  }

  synchronized void markUnregistered(long atMs) {
    unregisteredAtMs = OptionalLong.of(atMs);
  }

  /**
   * Returns the completion record. As in YARN, the finish time is when the AM unregisters, not when
   * its container exits.
   */
  synchronized JobCompletion completeJob() {
    completed = true;
    JobDetails details = getMetadata();
    long finishedAtMs = unregisteredAtMs.orElseGet(wallMs);
    FinalApplicationStatus status = app.getFinalApplicationStatus();
    return new JobCompletion(
        new JobDetails(
            details.metadata(),
            terms.getFinalDeadline(finishedAtMs, status == FinalApplicationStatus.SUCCEEDED),
            details.rule(),
            details.startedAtMs(),
            details.unknownHosts(),
            details.idle()),
        app.getQueue(),
        finishedAtMs,
        terms.getWorkEndMs(finishedAtMs),
        status.name(),
        missedAtMs);
  }

  OutcomeFactory.AccountingData getAccounting(String mode) {
    RMAppMetrics appMetrics = app.getRMAppMetrics();
    return new OutcomeFactory.AccountingData(
        mode,
        appMetrics.getMemorySeconds(),
        appMetrics.getVcoreSeconds(),
        Objects.requireNonNull(preemptions.get()),
        Optional.ofNullable(app.getApplicationPriority()).map(Priority::getPriority).orElse(0),
        Objects.requireNonNull(containers.get()),
        viewAcl);
  }
}
