package org.yarndeadline.web;

import static javax.servlet.http.HttpServletResponse.SC_BAD_REQUEST;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.yarndeadline.deadline.Deadline;
import org.yarndeadline.forecast.ClusterForecast;
import org.yarndeadline.forecast.DeadlineStatus;
import org.yarndeadline.forecast.FinishEstimate;
import org.yarndeadline.forecast.ForecastJson;
import org.yarndeadline.forecast.JobCompletion;
import org.yarndeadline.forecast.JobCounts;
import org.yarndeadline.forecast.JobDetails;
import org.yarndeadline.forecast.JobForecast;
import org.yarndeadline.forecast.QueueForecast;
import org.yarndeadline.forecast.TextFormat;
import org.yarndeadline.model.Node;
import org.yarndeadline.model.Partition;
import org.yarndeadline.outcome.Outcome;
import org.yarndeadline.yarn.report.Reporter;
import org.yarndeadline.yarn.report.RoundLog;

/** Builds the responses to one caller's GET requests; docs/reference.md describes the fields. */
final class StatusEndpoints {
  private static final Comparator<JobForecast> MOST_URGENT_FIRST =
      Comparator.comparing(JobForecast::deadlineStatus)
          .thenComparingLong(StatusEndpoints::computeSortKey)
          .thenComparingInt(JobForecast::queuePosition);

  private final Reporter reporter;
  private final ClusterForecast clusterForecast;
  private final Caller caller;

  StatusEndpoints(Reporter reporter, Caller caller) {
    this.reporter = reporter;
    this.caller = caller;
    clusterForecast = reporter.getForecast();
  }

  ObjectNode listJobs(RequestParameters parameters) throws HttpException {
    String state = parameters.getLowerCase("state");
    int limit = parameters.getLimit(Integer.MAX_VALUE);
    if (state.equals("finished")) {
      JobQuery query = JobQuery.of(parameters, JobCompletion.Result.values());
      List<Outcome> finishedJobs = new ArrayList<>(reporter.getOutcomeLog().getRecentJobs());
      finishedJobs.removeIf(job -> !query.matches(job) || !caller.canView(job));
      ObjectNode counts = JsonNodeFactory.instance.objectNode();
      for (JobCompletion.Result result : JobCompletion.Result.values()) {
        String code = TextFormat.toCode(result);
        counts.put(code, finishedJobs.stream().filter(job -> job.verdict().equals(code)).count());
      }
      finishedJobs.removeIf(job -> !query.matchesStatus(job.verdict()));
      Collections.reverse(finishedJobs);
      return buildJobList(finishedJobs, limit, Outcome::toJson).set("verdicts", counts);
    }
    if (!state.isEmpty() && !state.equals("unfinished")) {
      throw new HttpException(SC_BAD_REQUEST, "The state must be unfinished or finished.");
    }
    JobQuery query = JobQuery.of(parameters, DeadlineStatus.values());
    JobCounts counts = new JobCounts();
    List<JobForecast> jobs = new ArrayList<>();
    for (JobForecast job : clusterForecast.jobs().values()) {
      if (query.matches(job.details().metadata(), job.queue()) && isVisible(job)) {
        counts.add(job);
        if (query.matchesStatus(TextFormat.toCode(job.deadlineStatus()))) {
          jobs.add(job);
        }
      }
    }
    jobs.sort(MOST_URGENT_FIRST);
    return buildJobList(jobs, limit, this::toJson).set("verdicts", toJson(counts));
  }

  /** Empty unless the job is unfinished. */
  Optional<ObjectNode> findJob(RMApp app) {
    String id = app.getApplicationId().toString();
    JobDetails details = reporter.findJobMetadata(id);
    if (details == null) {
      return Optional.empty();
    }
    JobForecast job = clusterForecast.jobs().get(id);
    // Omit a deadline status that was computed for a deadline that has since changed.
    ObjectNode json =
        job != null && Objects.equals(job.details().deadline(), details.deadline())
            ? toJson(job)
            : ForecastJson.toJson(details, app.getQueue(), clusterForecast.zone())
                .put("state", "pending");
    return Optional.of(json.put("mayChange", caller.canModify(app)));
  }

  /** Like the metrics, these count every job and name none. */
  ObjectNode listQueues(CapacityScheduler scheduler) {
    Map<String, JobCounts> counts = JobCounts.countByQueue(clusterForecast.jobs().values());
    ObjectNode response = createResponse();
    ArrayNode queues = response.putArray("queues");
    for (QueueForecast queue : listAllLeafQueues(scheduler)) {
      queues
          .addObject()
          .put("path", queue.path())
          .put("partition", queue.partition())
          .put("policy", queue.policy())
          .put("guaranteeMb", queue.guaranteeMb())
          .put("maximumMb", queue.maximumMb())
          .put("usedMb", queue.usedMb())
          .put("pendingMb", queue.pendingMb())
          .set("verdicts", toJson(counts.getOrDefault(queue.path(), new JobCounts())));
    }
    return response;
  }

  /** Adds the idle leaf queues to those of the forecast, which contains only queues with jobs. */
  private List<QueueForecast> listAllLeafQueues(CapacityScheduler scheduler) {
    List<QueueForecast> queueForecasts = new ArrayList<>(clusterForecast.queues());
    Set<String> activePaths =
        queueForecasts.stream().map(QueueForecast::path).collect(Collectors.toSet());
    new TreeMap<>(scheduler.getCapacitySchedulerQueueManager().getQueues())
        .forEach((path, queue) -> {
          if (queue instanceof AbstractLeafQueue && !activePaths.contains(path)) {
            queueForecasts.add(
                new QueueForecast(
                    path,
                    Partition.DEFAULT,
                    reporter.getSettings().getQueueSettings(path).policy(),
                    queue.getEffectiveCapacity(Partition.DEFAULT).getMemorySize(),
                    queue.getEffectiveMaxCapacity(Partition.DEFAULT).getMemorySize(),
                    0,
                    0));
          }
        });
    return queueForecasts;
  }

  ObjectNode getPlan() {
    return new PlanEndpoints(clusterForecast, caller).getPlan(createResponse());
  }

  ObjectNode listPipelines() {
    return new PlanEndpoints(clusterForecast, caller).listPipelines(createResponse());
  }

  ObjectNode listNodes() {
    ObjectNode response = createResponse();
    ArrayNode nodes = response.putArray("nodes");
    clusterForecast
        .nodes()
        .forEach(
            (partition, members) -> members.forEach(node -> nodes.add(toJson(node, partition))));
    return response;
  }

  ObjectNode listRounds() {
    ObjectNode response = createResponse();
    ArrayNode rounds = response.putArray("rounds");
    for (RoundLog.Entry round : reporter.getRoundLog().getRecentEntries()) {
      rounds
          .addObject()
          .put("at", Instant.ofEpochMilli(round.atMs()).toString())
          .put("micros", round.nanos() / 1000)
          .put("solveMicros", round.solveNanos() / 1000)
          .put("jobs", round.jobCount())
          .put("grants", round.allocationCount())
          .put("holds", round.reservationCount());
    }
    return response;
  }

  /**
   * Returns the ascending sort key: the deadline for an on-track job, otherwise the predicted
   * slack.
   */
  private static long computeSortKey(JobForecast job) {
    Deadline deadline = job.details().deadline();
    FinishEstimate estimate = job.finishEstimate();
    if (deadline == null || job.deadlineStatus() == DeadlineStatus.ON_TRACK) {
      return deadline == null ? 0 : deadline.atMs();
    }
    return estimate == null ? Long.MIN_VALUE : deadline.atMs() - estimate.finishMs();
  }

  private ObjectNode toJson(JobForecast job) {
    String owner = job.details().metadata().user();
    return ForecastJson.toJson(job, clusterForecast.zone(), stage -> caller.canView(stage, owner));
  }

  private boolean isVisible(JobForecast job) {
    RMApp app = reporter.findApplication(job.id());
    return app != null && caller.canView(app);
  }

  /**
   * Each job's JSON is built during serialization, so that a long list is never fully in memory.
   */
  private <T> ObjectNode buildJobList(List<T> jobs, int limit, Function<T, ObjectNode> serializer) {
    Iterator<ObjectNode> jobsJson = jobs.stream().limit(limit).map(serializer).iterator();
    return createResponse().put("total", jobs.size()).putPOJO("jobs", jobsJson);
  }

  /** Creates a response with the fields that all responses share. */
  ObjectNode createResponse() {
    ObjectNode response =
        JsonNodeFactory.instance
            .objectNode()
            .put("at", TextFormat.formatInstant(clusterForecast.atMs(), clusterForecast.zone()))
            .put("now", TextFormat.formatInstant(reporter.getWallClockMs(), clusterForecast.zone()))
            .put("stale", reporter.isStale())
            .put("mode", reporter.getMode());
    response
        .putObject("viewer")
        .put("name", caller.getName())
        .put("seesAll", caller.canViewAll())
        .put("csrfHeader", caller.getCsrfHeader());
    return response;
  }

  private static ObjectNode toJson(JobCounts counts) {
    ObjectNode json = JsonNodeFactory.instance.objectNode();
    for (DeadlineStatus status : DeadlineStatus.values()) {
      json.put(TextFormat.toCode(status), counts.getCount(status));
    }
    return json;
  }

  private static ObjectNode toJson(Node node, String partition) {
    return JsonNodeFactory.instance
        .objectNode()
        .put("id", node.id())
        .put("rack", node.rack())
        .put("partition", partition)
        .put("totalMb", node.total().memoryMb())
        .put("usedMb", node.total().minus(node.free()).memoryMb())
        .put("speed", roundToHundredths(node.pace().speed()))
        .put("ioSpeed", roundToHundredths(node.pace().speed() * node.pace().ioSpeed()))
        .put("outsideLoad", roundToHundredths(node.pace().outsideLoad()))
        .put("trouble", node.trouble());
  }

  private static double roundToHundredths(double value) {
    return Math.round(value * 100) / 100.0;
  }
}
