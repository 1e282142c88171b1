package org.yarndeadline.yarn.report;

import java.io.IOException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.event.Dispatcher;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.webapp.util.WebAppUtils;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.deadline.JobDeadlineResolver;
import org.yarndeadline.forecast.ClusterForecast;
import org.yarndeadline.forecast.Forecaster;
import org.yarndeadline.forecast.JobCompletion;
import org.yarndeadline.forecast.JobDetails;
import org.yarndeadline.forecast.JobForecast;
import org.yarndeadline.forecast.ReportContext;
import org.yarndeadline.forecast.RunForecast;
import org.yarndeadline.forecast.WaitStatus;
import org.yarndeadline.history.OutcomeLog;
import org.yarndeadline.model.AllocationPlan;
import org.yarndeadline.model.ContainerAllocation;
import org.yarndeadline.model.Job;
import org.yarndeadline.model.Locality;
import org.yarndeadline.model.Node;
import org.yarndeadline.model.Snapshot;
import org.yarndeadline.outcome.Outcome;
import org.yarndeadline.outcome.OutcomeFactory;
import org.yarndeadline.outcome.PreemptionTotals;
import org.yarndeadline.pipeline.PipelineRunPlan;
import org.yarndeadline.plan.Ranking;
import org.yarndeadline.settings.SettingValues;
import org.yarndeadline.yarn.index.ClusterIndex;
import org.yarndeadline.yarn.index.JobEntry;

/**
 * Receives job and round events, and publishes the cluster forecast. Readers take no scheduler
 * lock.
 */
public final class Reporter {

  /** The path of the scheduler's page on the ResourceManager's web server. */
  public static final String PAGE_PATH = "/deadline";

  /**
   * The maximum interval between forecasts in normal operation. {@code STALE_AFTER_MS} is the
   * additional delay that is tolerated.
   */
  private static final long MAX_FORECAST_INTERVAL_MS = 30_000;

  private static final long STALE_AFTER_MS = 8_000;

  private final CapacityScheduler scheduler;
  private final ClusterIndex index;
  private final Consumer<Runnable> exceptionGuard;
  private final Forecaster forecaster = new Forecaster();
  private final Map<String, JobReport> jobs = new ConcurrentHashMap<>();
  private final RoundLog roundLog = new RoundLog();
  private final OutcomeFactory outcomeFactory = new OutcomeFactory();
  private final OutcomeLog outcomeLog = new OutcomeLog();
  private final RunRecorder runRecorder = new RunRecorder(outcomeFactory, outcomeLog);
  private final ConcurrentLinkedQueue<JobCompletion> pendingCompletions =
      new ConcurrentLinkedQueue<>();
  private final ClusterMetricsSource clusterMetrics;
  private final MetricsSources metrics;
  private final ReservationMetrics reservationMetrics;
  private volatile @Nullable ClusterForecast latestForecast;
  private volatile String pageUrl = "";
  private volatile long forecastIntervalMs;

  /**
   * Creates a reporter.
   *
   * @param exceptionGuard runs an action and catches its exceptions, so that other actions still
   *     run
   */
  public Reporter(
      CapacityScheduler scheduler,
      ClusterIndex index,
      RoundCounters counters,
      Consumer<Runnable> exceptionGuard) {
    this.scheduler = scheduler;
    this.index = index;
    this.exceptionGuard = exceptionGuard;
    clusterMetrics =
        new ClusterMetricsSource(
            counters,
            roundLog,
            () -> Math.max(0, getWallClockMs() - getForecast().atMs()),
            this::isWatchMode,
            outcomeLog);
    metrics = new MetricsSources(path -> scheduler.getQueue(path) != null);
    reservationMetrics = new ReservationMetrics(scheduler, this::isWatchMode, index::getNowMs);
    index.addAllocationListener(this::onAllocationCommitted);
  }

  public void start() {
    // Schedulers are not notified when an AM unregisters. This listener receives the event just
    // after the attempt does.
    Dispatcher dispatcher = scheduler.getRMContext().getDispatcher();
    EventHandler<RMAppAttemptEvent> listener = this::handleAttemptEvent;
    if (dispatcher != null) {
      dispatcher.register(RMAppAttemptEventType.class, listener);
      SubmissionZone.registerAcceptanceListener(scheduler.getRMContext(), exceptionGuard);
    }
    exceptionGuard.accept(() -> metrics.start(clusterMetrics));
    if (index.getSettings().isWebEnabled()) {
      exceptionGuard.accept(() ->
          pageUrl =
              WebAppUtils.getResolvedRMWebAppURLWithScheme(scheduler.getConfig()) + PAGE_PATH);
    }
  }

  public void stop() {
    exceptionGuard.accept(reservationMetrics::stop);
    exceptionGuard.accept(metrics::stop);
  }

  public ClusterForecast getForecast() {
    ClusterForecast last = latestForecast;
    return last != null ? last : ClusterForecast.empty(getWallClockMs(), getTimeZone());
  }

  /**
   * Returns whether the next forecast is long overdue, for example because rounds hang or keep
   * failing.
   */
  public boolean isStale() {
    return getWallClockMs() - getForecast().atMs()
        > STALE_AFTER_MS + 2 * Math.max(0, forecastIntervalMs);
  }

  public RoundLog getRoundLog() {
    return roundLog;
  }

  public ReservationMetrics getReservationMetrics() {
    return reservationMetrics;
  }

  public OutcomeLog getOutcomeLog() {
    return outcomeLog;
  }

  /** Only for the round thread. */
  public Forecaster getForecaster() {
    return forecaster;
  }

  public SettingValues getSettings() {
    return index.getSettings();
  }

  /**
   * Returns the job's current metadata, which may be newer than the forecast, or null if the job is
   * unknown or finished.
   */
  public @Nullable JobDetails findJobMetadata(String jobId) {
    JobReport job = jobs.get(jobId);
    return job == null ? null : job.getMetadata();
  }

  /** Returns null if the job is unknown or finished. */
  public @Nullable RMApp findApplication(String jobId) {
    JobReport job = jobs.get(jobId);
    return job == null ? null : job.app;
  }

  /**
   * Sets or clears a job's deadline, and persists the change across ResourceManager restarts.
   *
   * @return false if the job is terminating, or has not been accepted yet
   * @throws IOException if the change could not be saved, in which case it is not applied
   */
  public boolean changeDeadline(ApplicationId id, Optional<Instant> deadline) throws IOException {
    JobReport job = jobs.get(id.toString());
    if (job == null) {
      return false;
    }
    // YARN synchronizes its own updates to a stored application on this object.
    synchronized (job.app.getApplicationId()) {
      if (job.app.isAppInCompletedStates()) {
        return false;
      }
      job.getMetadata();
      job.persistMissedDeadline();
      DeadlineStore.save(
          job.app, new StoredDeadline(deadline), scheduler.getRMContext().getStateStore());
      job.terms.overrideDeadline(deadline);
      job.getMetadata();
    }
    index.onJobChanged(id);
    return true;
  }

  public void onJobAdded(JobEntry entry, RMApp app, List<String> tagWarnings) {
    jobs.put(
        entry.getSpec().id(),
        new JobReport(entry.getTerms(), app, tagWarnings, this::getWallClockMs));
  }

  /** Records {@code app}, which ended under a previous ResourceManager, unless that one did. */
  public void onJobRecovered(RMApp app, JobDeadlineResolver terms) {
    JobReport job = new JobReport(terms, app, List.of(), app::getFinishTime);
    JobCompletion completion = job.completeJob();
    outcomeLog.addIfAbsent(
        createJobOutcome(job, completion), () -> metrics.recordCompletion(completion));
  }

  /** Call after the history file has added scheduling properties to an application. */
  public void onPropertiesRestored(ApplicationId id) {
    JobReport job = jobs.get(id.toString());
    if (job != null) {
      job.readRestoredProperties();
    }
  }

  /** Records the start of an AM whose container was not allocated by a round. */
  public void onJobStarted(ApplicationId id) {
    JobReport job = jobs.get(id.toString());
    if (job != null) {
      job.markStarted();
    }
  }

  /** Counts {@code container}, which has just ended, in its job's outcome. */
  public void onContainerEnded(RMContainer container) {
    JobReport job = jobs.get(container.getApplicationAttemptId().getApplicationId().toString());
    if (job != null) {
      job.recordContainer(
          container.getAllocatedResource().getMemorySize(), container.isAMContainer());
    }
  }

  /**
   * Counts {@code container}, which has just ended with the exit status PREEMPTED. Its run time
   * comes from YARN's timestamps, like the job's {@code memorySeconds}.
   */
  public void onContainerPreempted(RMContainer container) {
    JobReport job = jobs.get(container.getApplicationAttemptId().getApplicationId().toString());
    if (job != null) {
      long runTimeMs = Math.max(0, container.getFinishTime() - container.getCreationTime());
      PreemptionTotals preemption =
          new PreemptionTotals(
              1, container.getAllocatedResource().getMemorySize() * runTimeMs / 1000);
      job.recordPreemption(preemption);
      metrics.recordPreemption(job.app.getQueue(), preemption);
    }
  }

  public void onJobRemoved(ApplicationId id) {
    JobReport job = jobs.get(id.toString());
    if (job != null) {
      JobCompletion completion = job.completeJob();
      exceptionGuard.accept(() -> outcomeLog.add(createJobOutcome(job, completion)));
      jobs.remove(id.toString());
      // Must be last, or a forecast could create a new prediction record for the job, which would
      // leak.
      pendingCompletions.add(completion);
    }
  }

  /**
   * Publishes a forecast, if its interval has elapsed, after a round that allocated nothing.
   *
   * @param recovering true if nodes are still re-registering after a restart; otherwise the
   *     scheduler is in watch mode
   */
  public void onRoundSkipped(Snapshot snapshot, Ranking ranking, boolean recovering) {
    if (forecaster.needsRefresh(snapshot)) {
      exceptionGuard.accept(() ->
          publishForecast(
              snapshot, ranking, AllocationPlan.EMPTY, new CurrentReportContext(recovering)));
    }
  }

  /**
   * Logs the round, reports its reservations, and publishes a forecast if its interval has elapsed.
   *
   * @param startNanos the round's start time, from {@link System#nanoTime}
   */
  public void onRoundCompleted(
      Snapshot snapshot, Ranking ranking, AllocationPlan plan, long startNanos) {
    roundLog.addEntry(
        getWallClockMs(), System.nanoTime() - startNanos, snapshot.jobs().size(), plan);
    exceptionGuard.accept(() -> reservationMetrics.setReservations(plan.reservedCapacity()));
    if (forecaster.needsRefresh(snapshot)) {
      exceptionGuard.accept(() ->
          publishForecast(
              snapshot, ranking, plan, new CurrentReportContext(/* recovering= */ false)));
    }
  }

  /** Processes the jobs and pipeline runs that have completed. Only for the round thread. */
  public void processCompletions() {
    for (JobCompletion completion = pendingCompletions.poll();
        completion != null;
        completion = pendingCompletions.poll()) {
      forecaster.recordCompletion(completion).ifPresent(clusterMetrics::recordPredictionScore);
      metrics.recordCompletion(completion);
    }
    processClosedRuns();
  }

  /** Records the pipeline runs that have closed. Only for the round thread. */
  public void processClosedRuns() {
    for (PipelineRunPlan runPlan : index.getPipelines().drainClosedRuns()) {
      RunForecast run = forecaster.closeRun(runPlan);
      Outcome outcome = runRecorder.closeRun(run, getMode(), getTimeZone());
      // A previous ResourceManager has probably counted a reconstructed run.
      if (!runPlan.reconstructed()) {
        clusterMetrics.recordRunResult(outcome.verdict());
      }
    }
  }

  private Outcome createJobOutcome(JobReport job, JobCompletion completion) {
    return outcomeFactory.createJobOutcome(
        completion, job.terms.getSpec(), job.ledger, job.getAccounting(getMode()), getTimeZone());
  }

  private void publishForecast(
      Snapshot snapshot, Ranking ranking, AllocationPlan plan, CurrentReportContext context) {
    processCompletions();
    ClusterForecast forecast = forecaster.buildForecast(snapshot, ranking, plan, context);
    forecastIntervalMs = Math.min(MAX_FORECAST_INTERVAL_MS, forecast.atMs() - getForecast().atMs());
    latestForecast = forecast;
    boolean aclsEnabled =
        scheduler
            .getConfig()
            .getBoolean(
                YarnConfiguration.YARN_ACL_ENABLE, YarnConfiguration.DEFAULT_YARN_ACL_ENABLE);
    for (JobForecast jobForecast : forecast.jobs().values()) {
      JobReport job = jobs.get(jobForecast.id());
      if (job != null) {
        job.publishForecast(jobForecast, forecast, pageUrl, aclsEnabled);
      }
    }
    metrics.updateJobCounts(forecast);
    clusterMetrics.updateOpenRuns(forecast.runs());
    forecast
        .runs()
        .forEach(run -> runRecorder.updateRun(run, forecast.atMs(), getMode(), getTimeZone()));
  }

  private void onAllocationCommitted(ContainerAllocation allocation, Locality locality) {
    JobReport job = jobs.get(allocation.job().id());
    if (job != null && job.recordAllocation(allocation)) {
      clusterMetrics.recordUnknownHostPlacement();
    } else if (allocation.group().best() == Locality.NODE) {
      clusterMetrics.recordPlacement(locality);
    }
  }

  private void handleAttemptEvent(RMAppAttemptEvent event) {
    switch (event.getType()) {
      case UNREGISTERED, KILL, FAIL, EXPIRE, LAUNCH_FAILED, ATTEMPT_UPDATE_SAVED ->
          exceptionGuard.accept(() -> onAttemptTerminating(event));
      default -> {}
    }
  }

  private void onAttemptTerminating(RMAppAttemptEvent event) {
    JobReport job = jobs.get(event.getApplicationAttemptId().getApplicationId().toString());
    if (job != null) {
      job.onAttemptChanged(event.getApplicationAttemptId());
      if (event.getType() == RMAppAttemptEventType.UNREGISTERED) {
        long atMs = getWallClockMs();
        job.markUnregistered(atMs);
        index.onJobUnregistered(event.getApplicationAttemptId().getApplicationId(), atMs);
      }
    }
  }

  /** Whether the mode is {@code watch}, in which CapacityScheduler makes every decision. */
  private boolean isWatchMode() {
    return index.getSettings().isWatchMode();
  }

  /** Returns the mode as spelled in the configuration. */
  public String getMode() {
    return isWatchMode() ? "watch" : "schedule";
  }

  /** Returns the time of the scheduler's wall clock. */
  public long getWallClockMs() {
    return scheduler.getClock().getTime();
  }

  /** Returns the time zone used to parse and display times. */
  public ZoneId getTimeZone() {
    return index.getSettings().getSchedulerSettings().timeZone();
  }

  /** The ResourceManager's state at the time of one forecast. */
  private final class CurrentReportContext implements ReportContext {
    private final boolean recovering;
    private final boolean listsAll =
        !scheduler.getConfig().getBoolean(YarnConfiguration.FILTER_ENTITY_LIST_BY_USER, false);
    private final long atMs = Reporter.this.getWallClockMs();
    private final Map<String, List<Node>> nodes = index.getNodesByPartition();
    private final ActivationLimitResolver activationLimitResolver =
        new ActivationLimitResolver(scheduler);

    CurrentReportContext(boolean recovering) {
      this.recovering = recovering;
    }

    @Override
    public long getWallMs() {
      return atMs;
    }

    @Override
    public long getClockOffsetMs() {
      return index.getClockOffsetMs();
    }

    @Override
    public boolean isWatchMode() {
      return Reporter.this.isWatchMode();
    }

    @Override
    public boolean isRecovering() {
      return recovering;
    }

    @Override
    public @Nullable JobDetails findJobDetails(String jobId) {
      return Reporter.this.findJobMetadata(jobId);
    }

    @Override
    public WaitStatus getInactiveReason(Job job) {
      return activationLimitResolver.findWaitReason(
          Objects.requireNonNull(index.getJob(job.id())).getId(), job);
    }

    @Override
    public boolean listsAllApplications() {
      return listsAll;
    }

    @Override
    public Map<String, List<Node>> getNodesByPartition() {
      return nodes;
    }

    @Override
    public String getResourceUnit(int type) {
      return ActivationLimitResolver.getResourceUnit(type);
    }
  }
}
