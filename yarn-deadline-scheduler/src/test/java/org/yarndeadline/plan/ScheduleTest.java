package org.yarndeadline.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.yarndeadline.plan.JobBuilder.INFINITE;
import static org.yarndeadline.plan.JobBuilder.SINGLE_QUEUE;
import static org.yarndeadline.plan.JobBuilder.TOTAL_MB;
import static org.yarndeadline.plan.JobBuilder.computeSchedule;
import static org.yarndeadline.plan.JobBuilder.createQueue;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests {@link Schedule} in isolation, on a partition of 1,000 MB. Times are in seconds. */
class ScheduleTest {
  private static List<String> getAdmittedIds(Schedule schedule) {
    return schedule.getJobSchedules().stream()
        .filter(JobSchedule::admitted)
        .map(jobSchedule -> jobSchedule.work().id())
        .toList();
  }

  @Test
  void spareCapacityIsReservedOnce() {
    Schedule schedule =
        computeSchedule(
            new JobBuilder("a", createQueue("a", 250, 500, TOTAL_MB, false), 650, 990)
                .withDeadline(1_000),
            new JobBuilder("b", createQueue("b", 250, 500, TOTAL_MB, false), 650, 990)
                .withDeadline(1_000));

    assertThat(getAdmittedIds(schedule)).hasSize(1);
  }

  @Test
  void rejectsLargestJobWhenNotAllFit() {
    Schedule schedule =
        computeSchedule(
            new JobBuilder("large", SINGLE_QUEUE, TOTAL_MB, 800).withDeadline(900),
            new JobBuilder("small", SINGLE_QUEUE, TOTAL_MB, 300).withDeadline(950),
            new JobBuilder("smaller", SINGLE_QUEUE, TOTAL_MB, 200).withDeadline(1_000));

    assertThat(getAdmittedIds(schedule)).containsExactlyInAnyOrder("small", "smaller");
  }

  @ParameterizedTest
  @ValueSource(strings = {"a", "b"})
  void prefersPreviouslyAdmittedJobAmongNearlyEqualJobs(String previouslyAdmittedId) {
    Schedule schedule =
        computeSchedule(
            Set.of(previouslyAdmittedId),
            new JobBuilder("a", SINGLE_QUEUE, TOTAL_MB, 600).withDeadline(900),
            new JobBuilder("b", SINGLE_QUEUE, TOTAL_MB, 620).withDeadline(910));

    assertThat(getAdmittedIds(schedule)).containsExactly(previouslyAdmittedId);
  }

  @ParameterizedTest
  @CsvSource({"2000, short", "560, due"})
  void backfillsOnlyWhileSlackRemains(double deadlineSeconds, String expectedFirstId) {
    Schedule schedule =
        computeSchedule(
            new JobBuilder("short", SINGLE_QUEUE, TOTAL_MB, 200).withShortTasks(),
            new JobBuilder("due", SINGLE_QUEUE, TOTAL_MB, 400)
                .withShortTasks()
                .withDeadline(deadlineSeconds));

    assertThat(schedule.getJobSchedules().iterator().next().work().id()).isEqualTo(expectedFirstId);
    assertThat(schedule.findJobSchedule("due").finishMs())
        .isLessThanOrEqualTo(1000 * deadlineSeconds);
  }

  @ParameterizedTest
  @CsvSource({"false, 10000, false, 0", "true, 10000, true, 230", "true, 100, true, 0"})
  void preemptsMinimumParallelismAndNothingIfResourcesAreReleasedInTime(
      boolean preempts,
      double runningJobSeconds,
      boolean expectedAdmitted,
      double expectedReclaimMb) {
    QueueLimits queue = createQueue("all", TOTAL_MB, TOTAL_MB, TOTAL_MB, preempts);

    JobSchedule deadlineJob =
        computeSchedule(
                new JobBuilder("due", queue, TOTAL_MB, 200).withDeadline(1_015),
                new JobBuilder("hog", queue, TOTAL_MB, runningJobSeconds).withAllocatedMb(TOTAL_MB))
            .findJobSchedule("due");

    assertThat(deadlineJob.admitted()).isEqualTo(expectedAdmitted);
    assertThat(deadlineJob.reclaimMb()).isCloseTo(expectedReclaimMb, within(30.0));
  }

  @ParameterizedTest
  @CsvSource({"900, true", "100, false"})
  void guaranteeIsReclaimedFromAnAdmittedJobWhetherOrNotTheDeadlineFits(
      double deadlineSeconds, boolean expectedAdmitted) {
    Schedule schedule =
        computeSchedule(
            new JobBuilder("borrower", createQueue("a", 400, 400, TOTAL_MB, true), TOTAL_MB, 2_000)
                .withAllocatedMb(TOTAL_MB)
                .withDeadline(2_100),
            new JobBuilder("owner", createQueue("b", 600, 600, TOTAL_MB, true), TOTAL_MB, 200)
                .withDeadline(deadlineSeconds));

    JobSchedule owner = schedule.findJobSchedule("owner");
    assertThat(owner.admitted()).isEqualTo(expectedAdmitted);
    assertThat(owner.reclaimMb()).isBetween(expectedAdmitted ? 200.0 : 600.0, 600.0);
  }

  @Test
  void gangStartsOnlyWhenAllOfItFits() {
    JobBuilder gang = new JobBuilder("gang", SINGLE_QUEUE, 800, 100);
    gang.gangMb = 800;

    Schedule schedule =
        computeSchedule(
            new JobBuilder("running", SINGLE_QUEUE, 500, 300).withAllocatedMb(500), gang);

    assertThat(schedule.findJobSchedule("gang").startMs()).isCloseTo(300_000, within(35_000.0));
  }

  /**
   * Simulates random jobs. Each step computes a new schedule and allocates as the allocation pass
   * does: to queues under their guarantees, to reserved parallelism, and then in the planned order.
   */
  @Test
  void admittedJobsMeetDeadlinesWithExactEstimatesAndNoArrivals() {
    int admittedJobCount = 0;
    for (int seed = 0; seed < 40; seed++) {
      Random random = new Random(seed);
      List<QueueLimits> queues =
          List.of(
              createQueue("a", 300, 500, random.nextBoolean() ? 600 : TOTAL_MB, false),
              createQueue("b", 300, 500, TOTAL_MB, false));
      List<JobBuilder> jobs = new ArrayList<>();
      for (int index = 0; index < 8; index++) {
        JobBuilder builder =
            new JobBuilder(
                "job" + index,
                queues.get(random.nextInt(2)),
                50 + random.nextInt(700),
                20 + random.nextInt(300));
        jobs.add(random.nextInt(4) > 0 ? builder.withDeadline(60 + random.nextInt(900)) : builder);
      }
      Set<String> admittedIds =
          Set.copyOf(getAdmittedIds(computeSchedule(jobs.toArray(JobBuilder[]::new))));
      admittedJobCount += admittedIds.size();
      // Only admitted jobs retain their deadlines; the others would be admitted as soon as capacity
      // became free.
      jobs.stream()
          .filter(job -> !admittedIds.contains(job.id))
          .forEach(job -> job.deadlineSeconds = INFINITE);
      while (jobs.stream().anyMatch(job -> admittedIds.contains(job.id))) {
        simulateTwoSeconds(jobs, computeSchedule(admittedIds, jobs.toArray(JobBuilder[]::new)));
        jobs.removeIf(job -> job.mbSeconds <= 0);
        assertThat(jobs).as("seed %d", seed).allMatch(job -> job.deadlineSeconds > 0);
      }
    }
    assertThat(admittedJobCount).isGreaterThan(100);
  }

  private static void simulateTwoSeconds(List<JobBuilder> jobs, Schedule schedule) {
    Map<String, Double> allocatedMbByJob = new HashMap<>();
    List<JobBuilder> order =
        schedule.getJobSchedules().stream()
            .map(jobSchedule ->
                jobs.stream()
                    .filter(job -> job.id.equals(jobSchedule.work().id()))
                    .findAny()
                    .orElseThrow())
            .toList();
    List<JobBuilder> byDeadline =
        order.stream().sorted(Comparator.comparingDouble(job -> job.deadlineSeconds)).toList();
    for (boolean withinGuarantee : List.of(true, false)) {
      for (JobBuilder job : byDeadline) {
        allocateToJob(
            job,
            schedule.findJobSchedule(job.id).reservedParallelismMb(),
            withinGuarantee,
            jobs,
            allocatedMbByJob);
      }
      order.forEach(
          job -> allocateToJob(job, job.parallelismMb, withinGuarantee, jobs, allocatedMbByJob));
    }
    for (JobBuilder job : jobs) {
      job.mbSeconds -= 2 * allocatedMbByJob.getOrDefault(job.id, 0.0);
      job.deadlineSeconds -= 2;
    }
  }

  private static void allocateToJob(
      JobBuilder job,
      double upToMb,
      boolean withinGuarantee,
      List<JobBuilder> jobs,
      Map<String, Double> allocatedMbByJob) {
    double inQueueMb = 0;
    double totalAllocatedMb = 0;
    for (JobBuilder other : jobs) {
      double allocatedMb = allocatedMbByJob.getOrDefault(other.id, 0.0);
      inQueueMb += other.queue.equals(job.queue) ? allocatedMb : 0;
      totalAllocatedMb += allocatedMb;
    }
    double limitMb = withinGuarantee ? job.queue.guaranteeMb() : job.queue.maximumMb();
    double additionalMb =
        Math.min(
            upToMb - allocatedMbByJob.getOrDefault(job.id, 0.0),
            Math.min(limitMb - inQueueMb, TOTAL_MB - totalAllocatedMb));
    allocatedMbByJob.merge(job.id, Math.max(0, additionalMb), Double::sum);
  }

  @Test
  void noPlanUsesMoreThanThePartitionOrAQueuesMaximum() {
    for (int seed = 0; seed < 200; seed++) {
      Random random = new Random(seed);
      List<QueueLimits> queues =
          List.of(
              createQueue("a", 300, 400, 400, false), createQueue("b", 600, 600, TOTAL_MB, false));
      JobBuilder[] jobs = new JobBuilder[10];
      for (int index = 0; index < jobs.length; index++) {
        JobBuilder builder =
            new JobBuilder(
                "job" + index,
                queues.get(index % 2),
                60 + random.nextInt(700),
                20 + random.nextInt(3_000));
        builder =
            random.nextBoolean()
                ? builder.withShortTasks()
                : builder.withAllocatedMb(random.nextInt(60));
        jobs[index] =
            random.nextBoolean() ? builder.withDeadline(60 + random.nextInt(9_000)) : builder;
      }

      Schedule schedule = computeSchedule(jobs);

      for (int bucket = 0; bucket < Buckets.COUNT; bucket++) {
        assertThat(schedule.getPlannedMb("a", bucket)).as("seed %d", seed).isLessThan(400.01);
        assertThat(schedule.getPlannedMb("a", bucket) + schedule.getPlannedMb("b", bucket))
            .as("seed %d", seed)
            .isLessThan(TOTAL_MB + 0.01);
      }
      assertThat(List.copyOf(computeSchedule(jobs).getJobSchedules()))
          .isEqualTo(List.copyOf(schedule.getJobSchedules()));
    }
  }
}
