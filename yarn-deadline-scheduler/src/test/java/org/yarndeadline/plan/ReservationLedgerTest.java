package org.yarndeadline.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.yarndeadline.plan.JobBuilder.TOTAL_MB;
import static org.yarndeadline.plan.JobBuilder.computeSchedule;
import static org.yarndeadline.plan.JobBuilder.createQueue;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.yarndeadline.model.Demand;
import org.yarndeadline.model.DominantResource;
import org.yarndeadline.model.Partition;
import org.yarndeadline.model.ResourceMix;
import org.yarndeadline.model.Role;

/** Tests backfilling against a schedule's reservations, on a partition of 1,000 MB. */
class ReservationLedgerTest {
  private static final QueueLimits OWNER_QUEUE = createQueue("a", 500, 500, TOTAL_MB, false);
  private static final QueueLimits OTHER_QUEUE = createQueue("b", 100, 500, TOTAL_MB, false);

  /** Reserves about 230 MB from 600 s on. */
  private final JobBuilder expected =
      new JobBuilder("expected", OWNER_QUEUE, TOTAL_MB, 200)
          .withExpectedStart(600)
          .withDeadline(1_600);

  private final JobBuilder large = new JobBuilder("large", OTHER_QUEUE, TOTAL_MB, 10_000);

  private static ReservationLedger createLedger(Schedule schedule) {
    ReservationLedger ledger = new ReservationLedger(schedule, 0);
    ledger.beginRound(0);
    return ledger;
  }

  private static boolean allows(ReservationLedger ledger, ContainerRequest request) {
    return ledger.findConflict(request, Partition.DEFAULT) == null;
  }

  @ParameterizedTest
  @CsvSource({
    "ends before the reservation starts, 900, 500, true, false, true",
    "only its tag says that it ends before, 900, 500, false, false, false",
    "leaves enough free capacity, 700, 3600, true, false, true",
    "conflicts with the reservation, 900, 3600, true, false, false",
    "its queue is under its guarantee, 900, 3600, true, true, true"
  })
  void reservationRejectsOnlyConflictingContainers(
      String description,
      double mb,
      double seconds,
      boolean observed,
      boolean underGuarantee,
      boolean expectedAllowed) {
    JobBuilder job = new JobBuilder("job", OTHER_QUEUE, mb, seconds);
    job.observed = observed;
    ReservationLedger ledger = createLedger(computeSchedule(expected, job));

    assertThat(allows(ledger, job.toRequest(mb, 1, underGuarantee)))
        .as(description)
        .isEqualTo(expectedAllowed);
    // Most of such a gang would be above the guarantee.
    assertThat(allows(ledger, job.toRequest(mb / 10, 10, underGuarantee)))
        .as("as a gang")
        .isEqualTo(expectedAllowed && !underGuarantee);
  }

  @ParameterizedTest
  @CsvSource({"150, true", "350, true", "490, false"})
  void reservedCapacityCountsAgainstQueueGuarantee(double mb, boolean expectedAllowed) {
    JobBuilder job = new JobBuilder("large", OWNER_QUEUE, TOTAL_MB, 10_000);
    Schedule schedule =
        computeSchedule(
            new JobBuilder("ours", OWNER_QUEUE, 300, 200).withExpectedStart(100).withDeadline(310),
            new JobBuilder("theirs", createQueue("b", 500, 500, TOTAL_MB, false), 300, 200)
                .withExpectedStart(100)
                .withDeadline(310),
            job);

    assertThat(allows(createLedger(schedule), job.toRequest(mb, 1, /* underGuarantee= */ true)))
        .isEqualTo(expectedAllowed);
  }

  @Test
  void offersAreChargedForOneRoundAndAllocationsUntilTheNextSchedule() {
    ReservationLedger ledger = createLedger(computeSchedule(expected, large));
    ContainerRequest request = large.toRequest(500, 1, /* underGuarantee= */ false);

    ledger.chargeOffer(request);
    assertThat(allows(ledger, request)).isFalse();
    ledger.beginRound(200);
    assertThat(allows(ledger, request)).isTrue();

    ledger.chargeAllocation(
        request.job(),
        request.estimate(),
        new Demand(
            1,
            Role.WORKER,
            request.size(),
            DominantResource.NEITHER,
            Partition.DEFAULT,
            true,
            1,
            List.of()));
    ledger.beginRound(400);
    assertThat(allows(ledger, request)).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"20000, true", "1, false", "Infinity, false"})
  void onlyAnAdmittedJobMayUseTheArrivalMargin(double deadlineSeconds, boolean expectedAllowed) {
    ArrivalMargin.Part margin =
        new ArrivalMargin.Part("a", "ann", List.of(), ResourceMix.MEMORY, 300, 900_000);
    large.observed = false;
    Schedule schedule =
        computeSchedule(List.of(margin), Set.of(), large.withDeadline(deadlineSeconds));

    assertThat(allows(createLedger(schedule), large.toRequest(900, 1, /* underGuarantee= */ false)))
        .isEqualTo(expectedAllowed);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void runThatCanPreemptStillReservesFromEveryJob(boolean preemptible) {
    JobBuilder preempting =
        new JobBuilder("expected", createQueue("a", 500, 500, TOTAL_MB, true), TOTAL_MB, 200)
            .withExpectedStart(600)
            .withDeadline(1_600);
    large.preemptible = preemptible;

    ReservationLedger ledger = createLedger(computeSchedule(preempting, large));

    assertThat(allows(ledger, large.toRequest(900, 1, /* underGuarantee= */ false))).isFalse();
  }

  @ParameterizedTest
  @CsvSource({"600, true", "1, false"})
  void runningJobsReservationDoesNotBindAFirstRunThatIsAdmittedBesideIt(
      double deadlineSeconds, boolean expectedAllowed) {
    QueueLimits queue = createQueue("a", TOTAL_MB, TOTAL_MB, TOTAL_MB, true);
    JobBuilder betweenStages = new JobBuilder("between stages", queue, 400, 300).withDeadline(500);
    betweenStages.requestsContainers = false;
    JobBuilder firstRun =
        new JobBuilder("first run", queue, 400, 300).withDeadline(deadlineSeconds);
    firstRun.observed = false;
    JobBuilder victim = new JobBuilder("victim", queue, 950, 10_000).withAllocatedMb(950);

    ReservationLedger ledger = createLedger(computeSchedule(betweenStages, firstRun, victim));

    assertThat(allows(ledger, firstRun.toRequest(50, 1, /* underGuarantee= */ false)))
        .isEqualTo(expectedAllowed);
  }

  @Test
  void expectedRunCountsByItsLikelihood() {
    double certainMb =
        computeSchedule(expected).getReservations().getFirst().getPeakMb(Buckets.COUNT);
    expected.likelihood = 0.25;

    assertThat(computeSchedule(expected).getReservations().getFirst().getPeakMb(Buckets.COUNT))
        .isCloseTo(certainMb / 4, within(1.0));
  }

  @Test
  void reservationsStayWithinLimitsAndBackfillingLeavesThemWhole() {
    int refusalCount = 0;
    for (int seed = 0; seed < 200; seed++) {
      Random random = new Random(seed);
      double maximumMb = 300 + random.nextInt(800);
      double userLimitMb = 100 + random.nextInt(600);
      QueueLimits queue = createQueue("a", 300, 300, Math.min(TOTAL_MB, maximumMb), false);
      List<JobBuilder> jobs = new ArrayList<>();
      for (int index = random.nextInt(1, 9); index > 0; index--) {
        double startSeconds = random.nextInt(900);
        JobBuilder stage =
            new JobBuilder(
                    "stage" + index, queue, 50 + random.nextInt(50), 60 + random.nextInt(300))
                .withExpectedStart(startSeconds)
                .withDeadline(startSeconds + 400 + random.nextInt(300));
        stage.state = random.nextBoolean() ? JobWork.State.EXPECTED : JobWork.State.LATER_STAGE;
        stage.userLimitMb = userLimitMb;
        jobs.add(stage);
      }
      // Its tags claim a deadline and a duration that it may or may not be admitted for.
      JobBuilder other =
          new JobBuilder("other", OTHER_QUEUE, TOTAL_MB, 10 + random.nextInt(500))
              .withDeadline(random.nextInt(1_000));
      other.observed = false;
      jobs.add(other);
      Schedule schedule = computeSchedule(jobs.toArray(JobBuilder[]::new));
      ReservationLedger ledger = createLedger(schedule);

      double allocatedMb = 0;
      ContainerRequest request = other.toRequest(10, 1, /* underGuarantee= */ false);
      for (; allocatedMb < TOTAL_MB && allows(ledger, request); allocatedMb += 10) {
        ledger.chargeOffer(request);
      }

      double peakMb =
          IntStream.range(0, Buckets.COUNT)
              .mapToDouble(bucket ->
                  schedule.getReservations().stream().mapToDouble(one -> one.getMb(bucket)).sum())
              .max()
              .orElseThrow();
      assertThat(peakMb).as("seed %d", seed).isLessThan(Math.min(maximumMb, userLimitMb) + 0.01);
      assertThat(TOTAL_MB - allocatedMb).as("seed %d", seed).isBetween(peakMb - 1, peakMb + 10);
      refusalCount += allocatedMb < TOTAL_MB ? 1 : 0;
    }
    assertThat(refusalCount).isGreaterThan(150);
  }
}
