package org.yarndeadline.sites;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractLeafQueue;
import org.yarndeadline.forecast.PlanForecast;
import org.yarndeadline.plan.Reservation;

/**
 * Fails if capacity stays reserved for an owner that could not use it. It judges by what the jobs
 * really did and by CapacityScheduler's limits, and not by the planner's estimates.
 */
final class ReservationOwnerCheck implements InvariantCheck {
  /** Forecasts, which list the reservations, are a few seconds old. */
  private static final int MAX_INVALID_SECONDS = 30;

  /** The documented times after which an idle job, and the arrival margin, reserve nothing. */
  private static final int REQUEST_TIMEOUT_SECONDS = 300;

  private static final int MARGIN_EXPIRY_SECONDS = 900;

  /** The documented number of failed or missed runs after which none is expected. */
  private static final int MAX_FAILED_RUNS = 3;

  private static final double MAX_RESERVED_SHARE = 0.6;
  private static final int GPU_TYPE = 2;

  private final ConditionDurations<String> invalidDurations = new ConditionDurations<>();
  private int lastDeadlineWorkSeconds = -Site.UNBOUNDED_SECONDS;

  @Override
  public Optional<String> findViolation(TickSnapshot snapshot) {
    int nowSeconds = snapshot.run.getNowSeconds();
    if (snapshot.run.getLiveJobs().stream()
        .anyMatch(job ->
            job.spec.hasDeadline()
                && (job.getWorkerCount() > 0 || job.getLastRequestSeconds() == nowSeconds))) {
      lastDeadlineWorkSeconds = nowSeconds;
    }
    for (PlanForecast plan : snapshot.scheduler.getReporter().getForecast().plans()) {
      for (Reservation reservation : plan.schedule().getReservations()) {
        Optional<String> violation =
            findMissingOwner(reservation, snapshot.run)
                .or(() -> findExceededLimit(reservation, plan, snapshot))
                .map(cause ->
                    "%s %s of %s in %s: %s"
                        .formatted(
                            reservation.getKind(),
                            reservation.getOwnerId(),
                            reservation.getUser(),
                            reservation.getQueue(),
                            cause));
        if (violation.isPresent()
            && invalidDurations.recordAndGetSeconds(violation.get(), nowSeconds)
                > MAX_INVALID_SECONDS) {
          return violation;
        }
      }
    }
    return Optional.empty();
  }

  private Optional<String> findMissingOwner(Reservation reservation, SiteRun run) {
    List<SiteJob> jobs =
        run.getJobs().stream()
            .filter(job ->
                job.spec.hasDeadline()
                    && job.spec.user().equals(reservation.getUser())
                    && reservation.getQueue().endsWith("." + job.spec.queue())
                    && switch (reservation.getKind()) {
                      case DEADLINE -> job.getId().equals(reservation.getOwnerId());
                      case EXPECTED_RUN -> reservation.getOwnerId().endsWith("/" + job.spec.name());
                      default -> true;
                    })
            .toList();
    if (jobs.isEmpty()) {
      return Optional.of("no such job has been submitted");
    }
    if (reservation.getMix().getRatio(GPU_TYPE) > 0
        && jobs.stream()
            .flatMap(job -> job.spec.stages().stream())
            .allMatch(stage -> stage.size().gpus() == 0)) {
      return Optional.of("its owner uses no GPU");
    }
    int nowSeconds = run.getNowSeconds();
    SiteJob latest = jobs.getLast();
    return switch (reservation.getKind()) {
      case DEADLINE ->
          Optional.of("its owner has ended or is idle")
              .filter(_ ->
                  latest.hasEnded()
                      || nowSeconds - latest.getLastRequestSeconds() > REQUEST_TIMEOUT_SECONDS);
      case EXPECTED_RUN ->
          Optional.of("its job only fails, or is retired")
              .filter(_ ->
                  jobs.reversed().stream()
                          .filter(SiteJob::hasEnded)
                          .limit(MAX_FAILED_RUNS)
                          .noneMatch(SiteJob::hasSucceeded)
                      || nowSeconds - latest.spec.submitSeconds()
                          > (MAX_FAILED_RUNS + 0.2) * SiteGenerator.PERIOD_SECONDS);
      default ->
          Optional.of("no deadline job has used resources")
              .filter(_ -> nowSeconds - lastDeadlineWorkSeconds > MARGIN_EXPIRY_SECONDS);
    };
  }

  private static Optional<String> findExceededLimit(
      Reservation reservation, PlanForecast plan, TickSnapshot snapshot) {
    List<Reservation> all = plan.schedule().getReservations();
    if (snapshot.sumReservations(all).getMemorySize()
        > MAX_RESERVED_SHARE * plan.schedule().getTotalMb() + 1) {
      return Optional.of("the sum exceeds the documented share of the partition");
    }
    // Non-exclusive nodes count against no limit.
    Resource cluster = snapshot.scheduler.getClusterResource();
    AbstractLeafQueue leaf =
        (AbstractLeafQueue) snapshot.scheduler.getQueue(reservation.getQueue());
    double unlimitedMb =
        plan.schedule().getTotalMb()
            - snapshot
                .scheduler
                .getRootQueue()
                .getEffectiveCapacity(plan.partition())
                .getMemorySize();
    if (unlimitedMb > 1 && plan.schedule().getTotalMb() >= cluster.getMemorySize()) {
      return Optional.empty();
    }
    List<Reservation> inQueue =
        all.stream().filter(other -> other.getQueue().equals(reservation.getQueue())).toList();
    if (snapshot.sumReservations(inQueue).getMemorySize()
        > leaf.getEffectiveMaxCapacity(plan.partition()).getMemorySize() + 1) {
      return Optional.of("the sum exceeds the queue's maximum");
    }
    Resource ofUser =
        snapshot.sumReservations(
            inQueue.stream()
                .filter(other -> other.getUser().equals(reservation.getUser()))
                .toList());
    // Limits are by dominant share and rounded up to the minimum allocation, and a user who is at
    // the limit gets one more container.
    double stepMb = snapshot.scheduler.getMinimumResourceCapability().getMemorySize();
    double limitMb =
        leaf.getUserLimitFactor()
            * getDominantShare(leaf.getEffectiveCapacity(plan.partition()), cluster)
            * cluster.getMemorySize();
    double containerShare =
        snapshot.run.getJobs().stream()
            .filter(job -> job.spec.user().equals(reservation.getUser()))
            .flatMap(job ->
                Stream.concat(
                    Stream.of(new Site.Size(job.spec.amGb(), 1, 0)),
                    job.spec.stages().stream().map(Site.Stage::size)))
            .mapToDouble(size -> getDominantShare(size.toResource(), cluster))
            .max()
            .orElse(0);
    return Optional.of("the sum exceeds the user's limit")
        .filter(_ ->
            leaf.getUserLimitFactor() > 0
                && ofUser.getMemorySize()
                    > stepMb * Math.ceil(limitMb / stepMb)
                        + containerShare * cluster.getMemorySize()
                        + 1);
  }

  private static double getDominantShare(Resource amount, Resource cluster) {
    return IntStream.range(0, cluster.getResources().length)
        .filter(type -> cluster.getResourceInformation(type).getValue() > 0)
        .mapToDouble(type ->
            (double) amount.getResourceInformation(type).getValue()
                / cluster.getResourceInformation(type).getValue())
        .max()
        .orElse(0);
  }
}
