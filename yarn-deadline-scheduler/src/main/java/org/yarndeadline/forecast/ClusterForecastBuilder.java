package org.yarndeadline.forecast;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.deadline.Deadline;
import org.yarndeadline.model.AllocationPlan;
import org.yarndeadline.model.Demand;
import org.yarndeadline.model.Job;
import org.yarndeadline.model.Partition;
import org.yarndeadline.model.Queue;
import org.yarndeadline.model.ReservedCapacity;
import org.yarndeadline.model.Resources;
import org.yarndeadline.model.Snapshot;
import org.yarndeadline.pipeline.PipelineRunPlan;
import org.yarndeadline.plan.JobSchedule;
import org.yarndeadline.plan.JobWork;
import org.yarndeadline.plan.LeafOrder;
import org.yarndeadline.plan.Ranking;
import org.yarndeadline.plan.Schedule;
import org.yarndeadline.preschedule.order.Claim;
import org.yarndeadline.preschedule.order.Standing;

/** Builds one {@link ClusterForecast}. */
final class ClusterForecastBuilder {

  private final Snapshot snapshot;
  private final ReportContext reportContext;
  private final Calibration calibration;
  private final PostPlanState postPlanState;
  private final ClusterWaitResolver waitResolver;
  private final Ranking ranking;
  private final List<ReservedCapacity> reservedCapacity;
  private final BlockingJobFinder blockingJobFinder;
  private final ResourceDeficitCalculator deficitCalculator;
  private final ContentionCalculator contentionCalculator;
  private final Map<String, JobForecast> jobs;
  private final List<QueueForecast> queues = new ArrayList<>();

  ClusterForecastBuilder(
      Snapshot snapshot,
      Ranking ranking,
      AllocationPlan plan,
      ReportContext reportContext,
      Calibration calibration) {
    this.snapshot = snapshot;
    this.reportContext = reportContext;
    this.calibration = calibration;
    this.ranking = ranking;
    reservedCapacity = plan.reservedCapacity();
    blockingJobFinder = new BlockingJobFinder(snapshot);
    deficitCalculator = new ResourceDeficitCalculator(snapshot, ranking);
    contentionCalculator = new ContentionCalculator(ranking);
    postPlanState = new PostPlanState(plan);
    waitResolver = new ClusterWaitResolver(snapshot, postPlanState, reportContext);
    jobs = new LinkedHashMap<>(2 * snapshot.jobs().size());
  }

  /**
   * Builds the forecast.
   *
   * @param closedRuns the runs that can gain no more jobs
   */
  ClusterForecast build(Collection<RunForecast> closedRuns) {
    for (Partition partition : snapshot.partitions()) {

      addQueues(partition.root(), partition);
    }
    new TreeMap<>(ranking.orders())
        .forEach((path, order) -> addJobs(path, listQueuedJobs(path, order)));
    RunForecaster forecasts =
        new RunForecaster(ranking, jobs, calibration, contentionCalculator, reportContext);
    List<RunForecast> runs =
        Stream.concat(ranking.runs().stream().map(forecasts::forecastRun), closedRuns.stream())
            .toList();
    calibration.retainRuns(
        ranking.runs().stream().map(PipelineRunPlan::id).collect(Collectors.toSet()));
    for (RunForecast run : runs) {
      if (run.runPlan().isOpen()) {
        run.runPlan()
            .stages()
            .forEach(stage -> jobs.computeIfPresent(stage.id(), (id, job) -> job.withRun(run)));
      }
    }
    return new ClusterForecast(
        reportContext.getWallMs(),
        snapshot.settings().timeZone(),
        Collections.unmodifiableMap(jobs),
        List.copyOf(queues),
        reportContext.getNodesByPartition(),
        runs,
        buildPlanForecasts());
  }

  private List<PlanForecast> buildPlanForecasts() {
    List<PlanForecast> plans = new ArrayList<>();
    for (Partition partition : snapshot.partitions()) {
      Schedule schedule = ranking.schedules().get(partition.name());
      if (schedule != null && !partition.shared()) {
        plans.add(
            new PlanForecast(
                partition.name(),
                ranking.plannedAtMs() - reportContext.getClockOffsetMs(),
                schedule,
                reservedCapacity.stream()
                    .filter(
                        reserved -> schedule.equals(ranking.schedules().get(reserved.partition())))
                    .toList()));
      }
    }
    return plans;
  }

  private void addQueues(Queue queue, Partition partition) {
    queue.children().forEach(child -> addQueues(child, partition));
    Resources used = postPlanState.getUsedResources(queue, partition);
    if (queue.leaf() != null
        && !queue.leaf().jobs().isEmpty()
        && (queue.accessible() || !used.isNone())) {
      queues.add(
          new QueueForecast(
              queue.path(),
              partition.name(),
              queue.leaf().settings().policy(),
              queue.guarantee().memoryMb(),
              queue.maximum().memoryMb(),
              used.memoryMb(),
              queue.pending().minus(used.minus(queue.used())).memoryMb()));
    }
  }

  /**
   * Lists the jobs of {@code order}. A job can have several claims; its position is that of its
   * first unbounded claim.
   */
  private List<QueuedJob> listQueuedJobs(String path, LeafOrder order) {
    List<QueuedJob> queuedJobs = new ArrayList<>(order.claims().size());
    Set<String> seen = new HashSet<>(2 * order.claims().size());
    int jobsAheadCount = 0;
    for (Claim claim : order.claims()) {
      Job job = snapshot.jobs().get(claim.job().id());
      if (job != null
          && job.queue().equals(path)
          && Double.isInfinite(claim.upToMb())
          && seen.add(job.id())) {
        WaitStatus wait =
            waitResolver.findWaitStatus(job, claim.estimate().runningWorkers(), jobsAheadCount);
        queuedJobs.add(new QueuedJob(job, claim, wait));
        jobsAheadCount += wait != null && wait.reason().isResourceShortage() ? 1 : 0;
      }
    }
    return queuedJobs;
  }

  private void addJobs(String path, List<QueuedJob> queuedJobs) {
    int queuePosition = 0;
    for (QueuedJob queuedJob : queuedJobs) {
      Job job = queuedJob.job();
      JobDetails details = reportContext.findJobDetails(job.id());
      queuePosition++;
      // A job submitted after the last plan appears in the next forecast.
      boolean planned =
          ranking.estimates().containsKey(job.id()) || job.submittedAtMs() < ranking.plannedAtMs();
      if (details != null && planned) {
        FinishEstimate finishEstimate = estimateFinish(queuedJob, details);
        MissRisk missRisk = computeMissRisk(details, finishEstimate);
        DeadlineStatus deadlineStatus = computeDeadlineStatus(details, queuedJob, missRisk);
        Standing standing = queuedJob.claim().standing();
        jobs.put(
            job.id(),
            new JobForecast(
                details,
                path,
                job.stage(),
                deadlineStatus,
                missRisk,
                finishEstimate,
                queuedJob.getEstimate().basis(),
                queuePosition,
                queuedJobs.size(),
                standing == Standing.ON_TRACK && deadlineStatus != DeadlineStatus.ON_TRACK
                    ? Standing.AT_RISK
                    : standing,
                queuedJob.waitStatus(),
                findBlockingJobId(queuedJob),
                computeUsedMb(job),
                countPendingTasks(job),
                deficitCalculator.computeDeficit(queuedJob),
                null));
      }
    }
  }

  private @Nullable FinishEstimate estimateFinish(QueuedJob queuedJob, JobDetails details) {
    JobSchedule jobSchedule = ranking.findJobSchedule(queuedJob.job().id());
    if (jobSchedule == null
        || !queuedJob.canFinish()
        || Double.isInfinite(jobSchedule.finishMs())) {
      return null;
    }
    double ageMs = (double) (snapshot.nowMs() - ranking.plannedAtMs());
    long wallMs = reportContext.getWallMs();
    Deadline deadline = details.deadline();
    Job job = queuedJob.job();
    ForecastInput input =
        ForecastInput.of(
            queuedJob,
            Math.max(0, jobSchedule.finishMs() - ageMs),
            deadline == null ? Double.POSITIVE_INFINITY : (double) (deadline.atMs() - wallMs),
            jobSchedule.work().state() == JobWork.State.INACTIVE
                ? Contention.ACTIVATION
                : contentionCalculator.computeContention(job.mainPartition(), List.of(job.id())));
    return calibration.estimateJob(
        job.spec(),
        input,
        details.startedAtMs(),
        Math.max(0, jobSchedule.startMs() - ageMs),
        wallMs);
  }

  private @Nullable MissRisk computeMissRisk(
      JobDetails details, @Nullable FinishEstimate finishEstimate) {
    Deadline deadline = details.deadline();
    return deadline == null
        ? null
        : MissRisk.of(finishEstimate, deadline.atMs(), reportContext.getWallMs());
  }

  private @Nullable String findBlockingJobId(QueuedJob queuedJob) {
    WaitStatus wait = queuedJob.waitStatus();
    Job blockingJob =
        wait == null ? null : blockingJobFinder.findBlockingJob(queuedJob.job(), wait);
    return blockingJob != null
            && (reportContext.listsAllApplications()
                || blockingJob.user().equals(queuedJob.job().user()))
        ? blockingJob.id()
        : null;
  }

  private DeadlineStatus computeDeadlineStatus(
      JobDetails details, QueuedJob queuedJob, @Nullable MissRisk missRisk) {
    Deadline deadline = details.deadline();
    if (deadline == null || missRisk == null) {
      return DeadlineStatus.NO_DEADLINE;
    }
    if (deadline.atMs() <= details.metadata().submittedAtMs()
        || queuedJob.claim().standing() == Standing.HOPELESS) {
      return DeadlineStatus.HOPELESS;
    }
    if (deadline.atMs() < reportContext.getWallMs()) {
      return DeadlineStatus.LATE;
    }
    return missRisk.isAtRisk() ? DeadlineStatus.AT_RISK : DeadlineStatus.ON_TRACK;
  }

  private long computeUsedMb(Job job) {
    long mb = 0;
    for (Resources used : job.used().values()) {
      mb += used.memoryMb();
    }
    for (Demand demand : job.demands()) {
      mb += (demand.tasks() - postPlanState.countPendingTasks(demand)) * demand.size().memoryMb();
    }
    return mb;
  }

  private long countPendingTasks(Job job) {
    long tasks = 0;
    for (Demand demand : job.demands()) {
      tasks += postPlanState.countPendingTasks(demand);
    }
    return tasks;
  }
}
