package org.yarndeadline.web;

import static javax.servlet.http.HttpServletResponse.SC_BAD_REQUEST;
import static javax.servlet.http.HttpServletResponse.SC_FORBIDDEN;
import static javax.servlet.http.HttpServletResponse.SC_METHOD_NOT_ALLOWED;
import static javax.servlet.http.HttpServletResponse.SC_NOT_FOUND;
import static javax.servlet.http.HttpServletResponse.SC_REQUEST_ENTITY_TOO_LARGE;
import static javax.servlet.http.HttpServletResponse.SC_SERVICE_UNAVAILABLE;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.servlet.http.HttpServletRequest;
import org.apache.hadoop.service.Service;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.forecast.TextFormat;
import org.yarndeadline.outcome.Outcome;
import org.yarndeadline.yarn.report.Reporter;
import org.yarndeadline.yarn.report.ReportingScheduler;

/** Version 1 of the REST API. */
final class RestApi {
  static final ObjectMapper JSON =
      new ObjectMapper().disable(SerializationFeature.FLUSH_AFTER_WRITE_VALUE);

  static final String OUTCOMES = "outcomes";

  private static final Pattern JOB_PATH = Pattern.compile("jobs/([^/]+)(/deadline)?");

  /** Several times the longest deadline. */
  private static final int MAX_BODY_LENGTH = 1_024;

  private final DeadlineChangeHandler changes = new DeadlineChangeHandler();

  /**
   * Handles {@code request} and returns the response body.
   *
   * @param path the part of the URL path after {@code /deadline/v1/}
   */
  ObjectNode handleRequest(ResourceManager rm, HttpServletRequest request, String path)
      throws HttpException, IOException {
    // Each failover creates a new scheduler.
    if (!(rm.getResourceScheduler() instanceof ReportingScheduler scheduler)
        || !scheduler.isInState(Service.STATE.STARTED)) {
      throw new HttpException(SC_SERVICE_UNAVAILABLE, "This ResourceManager is not active.");
    }
    Reporter reporter = scheduler.getReporter();
    Caller caller = new Caller(rm, request);
    StatusEndpoints statusEndpoints = new StatusEndpoints(reporter, caller);
    RequestParameters parameters = new RequestParameters(request);
    OutcomeEndpoints outcomeEndpoints = new OutcomeEndpoints(reporter, caller, parameters);
    Matcher jobPath = JOB_PATH.matcher(path);
    if (!jobPath.matches()) {
      requireGet(request);
      return switch (path) {
        case "jobs" -> statusEndpoints.listJobs(parameters);
        case "queues" -> statusEndpoints.listQueues((CapacityScheduler) scheduler);
        case "plan" -> statusEndpoints.getPlan();
        case "pipelines" -> statusEndpoints.listPipelines();
        case OUTCOMES -> outcomeEndpoints.getSummary(statusEndpoints.createResponse());
        case "suggestions" -> outcomeEndpoints.getSuggestions(statusEndpoints.createResponse());
        case "nodes" -> statusEndpoints.listNodes();
        case "rounds" -> statusEndpoints.listRounds();
        case "configuration" ->
            ConfigurationEndpoint.listSettings((CapacityScheduler) scheduler, caller);
        default ->
            throw new HttpException(
                SC_NOT_FOUND,
                "After /deadline/v1/ may come jobs, jobs/ID, jobs/ID/deadline, pipelines, plan, outcomes, suggestions, queues, nodes, rounds or configuration.");
      };
    }
    ApplicationId id = parseApplicationId(jobPath.group(1));
    RMApp app = rm.getRMContext().getRMApps().get(id);
    if (jobPath.group(2) == null) {
      requireGet(request);
      requireViewAccess(app == null || caller.canView(app), caller);
    } else if (app == null) {
      throw createJobNotFound(id, null);
    } else {
      changes.changeDeadline(reporter, caller, app, readDeadlineText(request));
    }
    // Look up unfinished jobs first, so that a job that finishes concurrently is found by one of
    // the two lookups.
    Optional<ObjectNode> unfinished = Optional.ofNullable(app).flatMap(statusEndpoints::findJob);
    if (unfinished.isPresent()) {
      return unfinished.get();
    }
    Outcome outcome = outcomeEndpoints.findJob(id).orElseThrow(() -> createJobNotFound(id, app));
    requireViewAccess(app != null || caller.canView(outcome), caller);
    return outcome.toJson();
  }

  private static void requireViewAccess(boolean allowed, Caller caller) throws HttpException {
    if (!allowed) {
      throw new HttpException(SC_FORBIDDEN, "User " + caller.getName() + " may not view this job.");
    }
  }

  private static HttpException createJobNotFound(ApplicationId id, @Nullable RMApp app) {
    return new HttpException(
        SC_NOT_FOUND,
        app == null
            ? "The ResourceManager does not know " + id + "."
            : "The scheduler has no record of this job, which is "
                + TextFormat.formatEnum(app.getState())
                + ".");
  }

  private static void requireGet(HttpServletRequest request) throws HttpException {
    if (!request.getMethod().equals("GET") && !request.getMethod().equals("HEAD")) {
      throw new HttpException(SC_METHOD_NOT_ALLOWED, "This path takes only GET.");
    }
  }

  private static ApplicationId parseApplicationId(String text) throws HttpException {
    return JobQuery.findApplicationId(text)
        .orElseThrow(() ->
            new HttpException(
                SC_BAD_REQUEST,
                "'"
                    + text
                    + "' is not an application id, such as application_1798900000000_0001."));
  }

  private static String readDeadlineText(HttpServletRequest request)
      throws HttpException, IOException {
    if (request.getMethod().equals("DELETE")) {
      return DeadlineChangeHandler.NONE;
    }
    if (!request.getMethod().equals("PUT")) {
      throw new HttpException(SC_METHOD_NOT_ALLOWED, "This path takes only PUT and DELETE.");
    }
    byte[] body = request.getInputStream().readNBytes(MAX_BODY_LENGTH + 1);
    if (body.length > MAX_BODY_LENGTH) {
      throw new HttpException(
          SC_REQUEST_ENTITY_TOO_LARGE, "The body may have at most " + MAX_BODY_LENGTH + " bytes.");
    }
    String formatMessage = "The body must be JSON such as {\"deadline\": \"2h\"}.";
    JsonNode deadline;
    try {
      deadline = JSON.readTree(body).path("deadline");
    } catch (IOException exception) {
      throw new HttpException(SC_BAD_REQUEST, formatMessage);
    }
    if (!deadline.isValueNode()) {
      throw new HttpException(SC_BAD_REQUEST, formatMessage);
    }
    return deadline.asText(DeadlineChangeHandler.NONE);
  }
}
