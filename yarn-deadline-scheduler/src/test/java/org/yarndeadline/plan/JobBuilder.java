package org.yarndeadline.plan;

import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;
import org.yarndeadline.estimate.Estimate;
import org.yarndeadline.model.Framework;
import org.yarndeadline.model.Job;
import org.yarndeadline.model.ResourceMix;
import org.yarndeadline.model.Resources;
import org.yarndeadline.model.Role;
import org.yarndeadline.testing.JobSpecs;

/** Builds work with an exact estimate, for a partition of 1,000 MB. Times are in seconds. */
final class JobBuilder {
  static final double TOTAL_MB = 1_000;
  static final double INFINITE = Double.POSITIVE_INFINITY;
  static final QueueLimits SINGLE_QUEUE = createQueue("all", TOTAL_MB, TOTAL_MB, TOTAL_MB, false);

  private static final Resources TOTAL = Resources.of((long) TOTAL_MB);

  final String id;
  final QueueLimits queue;
  double mbSeconds;
  double parallelismMb;
  double containerSeconds = INFINITE;
  double deadlineSeconds = INFINITE;
  double releaseSeconds;
  double allocatedMb;
  double gangMb;
  double userLimitMb = INFINITE;
  double likelihood = 1;
  boolean observed = true;
  boolean preemptible = true;
  boolean requestsContainers = true;
  JobWork.State state = JobWork.State.ACTIVE;

  JobBuilder(String id, QueueLimits queue, double parallelismMb, double seconds) {
    this.id = id;
    this.queue = queue;
    this.parallelismMb = parallelismMb;
    mbSeconds = parallelismMb * seconds;
  }

  static QueueLimits createQueue(
      String name, double guaranteeMb, double shareMb, double maximumMb, boolean preempts) {
    List<QueueLimits.SharedLimit> limits =
        maximumMb < TOTAL_MB
            ? List.of(new QueueLimits.SharedLimit(name, maximumMb, ResourceMix.MEMORY))
            : List.of();
    return new QueueLimits(
        name,
        guaranteeMb,
        guaranteeMb,
        shareMb,
        maximumMb,
        maximumMb,
        maximumMb,
        maximumMb,
        limits,
        preempts);
  }

  static Schedule computeSchedule(
      List<ArrivalMargin.Part> margins, Set<String> previouslyAdmittedIds, JobBuilder... jobs) {
    List<JobWork> work = Stream.of(jobs).map(JobBuilder::toWork).toList();
    return Schedule.compute(
        new Schedule.Input(TOTAL, TOTAL, work, margins, previouslyAdmittedIds, Map.of()));
  }

  static Schedule computeSchedule(Set<String> previouslyAdmittedIds, JobBuilder... jobs) {
    return computeSchedule(List.of(), previouslyAdmittedIds, jobs);
  }

  static Schedule computeSchedule(JobBuilder... jobs) {
    return computeSchedule(Set.of(), jobs);
  }

  JobBuilder withDeadline(double seconds) {
    deadlineSeconds = seconds;
    return this;
  }

  JobBuilder withShortTasks() {
    containerSeconds = 10;
    return this;
  }

  JobBuilder withAllocatedMb(double mb) {
    allocatedMb = mb;
    return this;
  }

  JobBuilder withExpectedStart(double seconds) {
    releaseSeconds = seconds;
    state = JobWork.State.EXPECTED;
    return this;
  }

  JobWork toWork() {
    double mbMs = 1000 * mbSeconds;
    double allocatedMs = allocatedMb == 0 ? 0 : mbMs / allocatedMb;
    boolean hasDeadline = deadlineSeconds != INFINITE;
    return new JobWork(
        id,
        "ann",
        queue,
        userLimitMb == INFINITE
            ? List.of()
            : List.of(
                new QueueLimits.SharedLimit(
                    "ann in " + queue.path(), userLimitMb, ResourceMix.MEMORY)),
        0,
        state,
        new JobWork.Size(
            ResourceMix.MEMORY,
            mbMs,
            mbMs,
            1,
            parallelismMb,
            mbMs / parallelismMb,
            1000 * containerSeconds,
            state == JobWork.State.ACTIVE && requestsContainers ? parallelismMb - allocatedMb : 0,
            gangMb,
            0),
        new AllocatedResources(
            ResourceMix.MEMORY,
            allocatedMb,
            allocatedMs,
            allocatedMs,
            false,
            0,
            0,
            preemptible,
            hasDeadline || !preemptible ? 0 : allocatedMb),
        new JobWork.Timing(
            1000 * releaseSeconds, 1000 * deadlineSeconds, 1000 * deadlineSeconds, 15_000),
        new JobWork.Entitlement(0, 0, false, hasDeadline && queue.preempts()),
        new JobWork.Evidence(likelihood, observed, observed, 0));
  }

  /** Returns a request for {@code count} executors of {@code sizeMb}. */
  ContainerRequest toRequest(double sizeMb, int count, boolean underGuarantee) {
    double durationMs = 1000 * mbSeconds / parallelismMb;
    Job job =
        new Job(
            JobSpecs.of(id, 1, "ann", Framework.EXECUTORS, id, OptionalLong.empty()),
            queue.path(),
            0,
            OptionalLong.empty(),
            Job.Stage.RUNNING,
            0,
            1,
            Map.of(),
            List.of(),
            0);
    Estimate estimate =
        new Estimate(
            1000 * mbSeconds,
            durationMs,
            parallelismMb,
            durationMs,
            0,
            0,
            observed ? Estimate.Basis.HISTORY : Estimate.Basis.RUNTIME_TAG,
            0,
            0,
            0,
            new Estimate.Release(0, 0, 0, false),
            true,
            false);
    return new ContainerRequest(
        job,
        estimate,
        Role.WORKER,
        Resources.of((long) sizeMb),
        count,
        allocatedMb,
        underGuarantee);
  }
}
