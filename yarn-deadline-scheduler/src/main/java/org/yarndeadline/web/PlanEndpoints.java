package org.yarndeadline.web;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.forecast.ClusterForecast;
import org.yarndeadline.forecast.PlanForecast;
import org.yarndeadline.forecast.RunForecast;
import org.yarndeadline.forecast.RunJson;
import org.yarndeadline.forecast.TextFormat;
import org.yarndeadline.model.ReservedCapacity;
import org.yarndeadline.pipeline.PipelineRunPlan;
import org.yarndeadline.plan.Buckets;
import org.yarndeadline.plan.JobSchedule;
import org.yarndeadline.plan.JobWork;
import org.yarndeadline.plan.Reservation;
import org.yarndeadline.plan.Schedule;

/**
 * Builds the plan and pipeline responses for one caller; docs/reference.md describes the fields.
 */
final class PlanEndpoints {
  /** A plan is shown up to its last finish, within these bounds. */
  private static final double MIN_HORIZON_MS = 3_600_000;

  private static final double MAX_HORIZON_MS = 7 * 86_400_000;

  private final ClusterForecast clusterForecast;
  private final Caller caller;

  PlanEndpoints(ClusterForecast clusterForecast, Caller caller) {
    this.clusterForecast = clusterForecast;
    this.caller = caller;
  }

  /** Open runs first, the most urgent first. */
  ObjectNode listPipelines(ObjectNode response) {
    Iterator<ObjectNode> runs =
        clusterForecast.runs().stream()
            .filter(run -> !run.runPlan().pipeline().singleJob() && canView(run.runPlan()))
            .sorted(
                Comparator.comparing((RunForecast run) -> !run.runPlan().isOpen())
                    .thenComparing(run -> !run.runPlan().hasStarted())
                    .thenComparing(
                        run -> run.runPlan().isOpen() ? run.result() : RunForecast.Result.MET))
            .map(run ->
                RunJson.toJson(
                    run,
                    clusterForecast.zone(),
                    stage -> caller.canView(stage, run.runPlan().pipeline().user())))
            .iterator();
    return response.putPOJO("pipelines", runs);
  }

  ObjectNode getPlan(ObjectNode response) {
    Map<String, PipelineRunPlan> runsByStage = new HashMap<>();
    for (RunForecast run : clusterForecast.runs()) {
      run.runPlan().stages().stream()
          .filter(stage -> stage.state() == PipelineRunPlan.State.EXPECTED)
          .forEach(stage -> runsByStage.put(stage.id(), run.runPlan()));
    }
    ArrayNode partitions = response.putArray("partitions");
    for (PlanForecast plan : clusterForecast.plans()) {
      ObjectNode json =
          partitions
              .addObject()
              .put("partition", plan.partition())
              .put("totalMb", Math.round(plan.schedule().getTotalMb()))
              .put("deadlinesLeftOut", plan.schedule().getSkippedDeadlineCount());
      addTimeline(plan, json);
      addReservations(plan, runsByStage, json.putArray("reservations"));
      ArrayNode work = json.putArray("work");
      for (JobSchedule jobSchedule : plan.schedule().getJobSchedules()) {
        String id = jobSchedule.work().id();
        PipelineRunPlan run = runsByStage.get(id);
        if (run != null && canView(run)) {
          writeJobSchedule(
              jobSchedule,
              plan,
              work.addObject()
                  .put("expected", run.pipeline().name())
                  .put("user", run.pipeline().user()));
        } else if (jobSchedule.work().state() != JobWork.State.OTHER_PARTITION
            && clusterForecast.jobs().containsKey(id)
            && caller.canView(id)) {
          writeJobSchedule(jobSchedule, plan, work.addObject().put("application", id));
        }
      }
    }
    return response;
  }

  private void addTimeline(PlanForecast plan, ObjectNode json) {
    Schedule schedule = plan.schedule();
    double horizonMs =
        schedule.getJobSchedules().stream()
            .mapToDouble(JobSchedule::finishMs)
            .filter(Double::isFinite)
            .reduce(MIN_HORIZON_MS, Math::max);
    int steps = Buckets.countStartingBefore(Math.min(MAX_HORIZON_MS, horizonMs));
    ArrayNode starts = json.putArray("steps");
    IntStream.range(0, steps)
        .forEach(step -> starts.add(formatInstant(plan, Buckets.getStartMs(step))));
    Set<String> paths = new TreeSet<>(schedule.getQueuePaths());
    Map<String, List<Reservation>> reservationsByQueue =
        schedule.getReservations().stream().collect(Collectors.groupingBy(Reservation::getQueue));
    paths.addAll(reservationsByQueue.keySet());
    ArrayNode queues = json.putArray("queues");
    for (String path : paths) {
      ObjectNode queue = queues.addObject().put("path", path);
      ArrayNode plannedMb = queue.putArray("plannedMb");
      ArrayNode reservedMb = queue.putArray("keptMb");
      for (int step = 0; step < steps; step++) {
        plannedMb.add(Math.round(schedule.getPlannedMb(path, step)));
        double mb = 0;
        for (Reservation reservation : reservationsByQueue.getOrDefault(path, List.of())) {
          mb += reservation.getMb(step) * reservation.getMix().getRatio(0);
        }
        reservedMb.add(Math.round(mb));
      }
    }
  }

  /** Lists the schedule's reservations, and then those of gangs and large containers. */
  private void addReservations(
      PlanForecast plan, Map<String, PipelineRunPlan> runsByStage, ArrayNode json) {
    for (Reservation reservation : plan.schedule().getReservations()) {
      ObjectNode entry =
          json.addObject()
              .put("kind", TextFormat.toCode(reservation.getKind()))
              .put("queue", reservation.getQueue())
              .put(
                  "memoryMb",
                  Math.round(
                      reservation.getPeakMb(Buckets.COUNT) * reservation.getMix().getRatio(0)))
              .put("start", formatInstant(plan, reservation.getStartMs()))
              .put("expiry", formatInstant(plan, reservation.getExpiryMs()));
      PipelineRunPlan run = runsByStage.get(reservation.getOwnerId());
      if (run != null && canView(run)) {
        entry.put("user", reservation.getUser()).put("expected", run.pipeline().name());
      } else {
        addOwner(reservation.getOwnerId(), reservation.getUser(), entry);
      }
    }
    for (ReservedCapacity reserved : plan.reservedCapacity()) {
      if (!reserved.kind().isForDeadline()) {
        addOwner(
            reserved.ownerId(),
            reserved.user(),
            json.addObject()
                .put("kind", TextFormat.toCode(reserved.kind()))
                .put("queue", reserved.queue())
                .put("memoryMb", reserved.amount().memoryMb()));
      }
    }
  }

  private void addOwner(String ownerId, String user, ObjectNode json) {
    if (clusterForecast.jobs().containsKey(ownerId) && caller.canView(ownerId)) {
      json.put("user", user).put("application", ownerId);
    } else if (caller.canViewJobsOf(user)) {
      json.put("user", user);
    }
  }

  private void writeJobSchedule(JobSchedule jobSchedule, PlanForecast plan, ObjectNode json) {
    json.put("queue", jobSchedule.work().queue().path())
        .put("admitted", jobSchedule.admitted())
        .put("securedMb", Math.round(jobSchedule.reservedParallelismMb()))
        .put("start", formatInstant(plan, jobSchedule.startMs()))
        .put("finish", formatInstant(plan, jobSchedule.finishMs()))
        .put("due", formatInstant(plan, jobSchedule.work().timing().deadlineMs()));
  }

  private @Nullable String formatInstant(PlanForecast plan, double ms) {
    return Double.isFinite(ms)
        ? TextFormat.formatInstant(plan.plannedAtMs() + (long) ms, clusterForecast.zone())
        : null;
  }

  /**
   * Returns whether the caller owns {@code run}, is an administrator, or can view all of its jobs.
   */
  private boolean canView(PipelineRunPlan run) {
    return caller.canViewJobsOf(run.pipeline().user())
        || (run.hasStarted()
            && run.stages().stream()
                .map(stage -> Objects.requireNonNullElse(stage.failedJob(), stage))
                .filter(PipelineRunPlan.Stage::hasJob)
                .allMatch(stage -> caller.canView(stage.id())));
  }
}
