package org.yarndeadline.plan;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.yarndeadline.model.Job;
import org.yarndeadline.model.ResourceMix;
import org.yarndeadline.model.Snapshot;
import org.yarndeadline.pipeline.PipelineRunPlan;
import org.yarndeadline.pipeline.Pipelines;
import org.yarndeadline.preschedule.order.Claim;

/** Collects the jobs and the expected stages of one {@link PartitionCapacity} for its schedule. */
final class PlanInputBuilder {
  /** Bounds the planning cost: capacity is reserved only for the earliest stages. */
  private static final int MAX_EXPECTED_STAGES = 300;

  private record ExpectedStage(PipelineRunPlan run, PipelineRunPlan.Stage stage) {}

  private final Snapshot snapshot;
  private final PartitionCapacity capacity;
  private final JobWorkBuilder workBuilder;
  private final Pipelines pipelines;
  private final List<JobWork> work = new ArrayList<>();
  private final Map<String, PipelineRunPlan.Window> windowsByJobId = new HashMap<>();
  private final Map<String, List<String>> successorIds = new HashMap<>();
  private final Set<String> reservingLeafPaths;

  /**
   * @param reservingLeafPaths the queues that reserve capacity for jobs that are not submitted yet
   */
  PlanInputBuilder(
      Snapshot snapshot,
      PartitionCapacity capacity,
      JobWorkBuilder workBuilder,
      Pipelines pipelines,
      Set<String> reservingLeafPaths) {
    this.reservingLeafPaths = reservingLeafPaths;
    this.snapshot = snapshot;
    this.capacity = capacity;
    this.workBuilder = workBuilder;
    this.pipelines = pipelines;
  }

  /**
   * @param groups those of all partitions
   */
  Schedule.Input build(
      List<PriorityGroup> groups, List<PipelineRunPlan> runs, ArrivalMargin margin) {
    List<ExpectedStage> expectedStages = readRuns(runs);
    Predicate<PriorityGroup> isHere =
        group -> group.contest().partition().name().equals(capacity.getPartitions().get(0).name());
    List<PriorityGroup> ownGroups = groups.stream().filter(isHere).toList();
    StarvationRule starvationRule =
        new StarvationRule(ownGroups, capacity.getTotal().weightMb(snapshot.cluster()), snapshot);
    Set<String> previouslyAdmittedIds = new HashSet<>();
    List<JobWork> unpredicted = new ArrayList<>();
    for (PriorityGroup group : ownGroups) {
      for (Claim claim : group.getMainClaims()) {
        Job job = claim.job();
        JobWork jobWork =
            workBuilder.buildForJob(
                claim,
                group,
                starvationRule.getEntitlement(claim, group),
                windowsByJobId.get(job.id()),
                pipelines.getLikelihood(job.id()));
        work.add(jobWork);
        JobSchedule before = workBuilder.findPrevious(job);
        if (before != null && before.admitted()) {
          previouslyAdmittedIds.add(job.id());
        }
        if (needsMargin(jobWork)) {
          unpredicted.add(jobWork);
        }
      }
    }
    groups.stream().filter(isHere.negate()).forEach(this::addOtherPartitionJobs);
    for (ExpectedStage expected : expectedStages) {
      QueueLimits queue = capacity.findQueueLimits(expected.stage().queue());
      if (queue != null) {
        work.add(workBuilder.buildForStage(expected.run(), expected.stage(), queue));
      }
    }
    double[] totalMb = ResourceMix.toMbByType(capacity.getTotal(), snapshot.cluster());
    return new Schedule.Input(
        snapshot.cluster(),
        capacity.getTotal(),
        work,
        margin.update(unpredicted, totalMb, this::findLimits, snapshot.nowMs()),
        previouslyAdmittedIds,
        successorIds);
  }

  private Optional<List<QueueLimits.SharedLimit>> findLimits(String queuePath, String user) {
    return Optional.ofNullable(capacity.findQueueLimits(queuePath))
        .map(queue ->
            Stream.concat(
                    queue.sharedLimits().stream(),
                    workBuilder.createUserLimit(queue, user).stream())
                .toList());
  }

  /** Where resources can be preempted, and for runs that are predicted, no margin is needed. */
  private boolean needsMargin(JobWork job) {
    return job.isActive()
        && job.hasDeadline()
        && job.timing().deadlineMs() > 0
        && !job.queue().preempts()
        && reservingLeafPaths.contains(job.queue().path())
        && !pipelines.isRecurring(job.id());
  }

  private void addOtherPartitionJobs(PriorityGroup group) {
    QueueLimits queue = capacity.findQueueLimits(group.limits().path());
    for (Claim claim : group.getMainClaims()) {
      if (queue != null && !capacity.getUsed(claim.job()).isNone()) {
        work.add(workBuilder.buildForOtherPartition(claim, group, queue));
      }
    }
  }

  /** Records the windows of running stages, and returns the stages to reserve capacity for. */
  private List<ExpectedStage> readRuns(List<PipelineRunPlan> runs) {
    List<ExpectedStage> expectedStages = new ArrayList<>();
    for (PipelineRunPlan run : runs) {
      for (PipelineRunPlan.Stage stage : run.stages()) {
        PipelineRunPlan.Window window = stage.window();
        if (stage.state() == PipelineRunPlan.State.RUNNING) {
          windowsByJobId.put(stage.id(), window);
          successorIds.put(stage.id(), run.listSuccessorIds(stage));
        } else if (stage.state() == PipelineRunPlan.State.EXPECTED
            && stage.likelihood() > 0
            && reservingLeafPaths.contains(stage.queue())
            && window.releaseMs() < window.latestMs()
            && Double.isFinite(window.latestMs())
            && capacity.getPartitions().stream()
                .anyMatch(partition -> partition.name().equals(stage.partition()))) {
          expectedStages.add(new ExpectedStage(run, stage));
        }
      }
    }
    expectedStages.sort(Comparator.comparingDouble(one -> one.stage().window().releaseMs()));
    return expectedStages.subList(0, Math.min(MAX_EXPECTED_STAGES, expectedStages.size()));
  }
}
