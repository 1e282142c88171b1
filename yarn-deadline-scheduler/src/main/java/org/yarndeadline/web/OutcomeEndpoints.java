package org.yarndeadline.web;

import static javax.servlet.http.HttpServletResponse.SC_BAD_REQUEST;
import static javax.servlet.http.HttpServletResponse.SC_INTERNAL_SERVER_ERROR;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.yarndeadline.deadline.Rule;
import org.yarndeadline.forecast.JobCompletion;
import org.yarndeadline.forecast.TextFormat;
import org.yarndeadline.outcome.Outcome;
import org.yarndeadline.outcome.Suggestions;
import org.yarndeadline.outcome.Summary;
import org.yarndeadline.yarn.report.Reporter;

/** Builds the responses from the stored outcomes, for one caller. */
final class OutcomeEndpoints {
  /** Each scan of the outcome log uses one core, so concurrent queries are limited. */
  private static final Semaphore QUERY_PERMITS = new Semaphore(2);

  private static final long PERMIT_TIMEOUT_SECONDS = 20;
  private static final int DEFAULT_LIMIT = 100;
  private static final int MAX_LIMIT = 10_000;

  private final Reporter reporter;
  private final Caller caller;
  private final RequestParameters parameters;
  private final ZonedDateTime now;

  OutcomeEndpoints(Reporter reporter, Caller caller, RequestParameters parameters) {
    this.reporter = reporter;
    this.caller = caller;
    this.parameters = parameters;
    now = Instant.ofEpochMilli(reporter.getWallClockMs()).atZone(reporter.getTimeZone());
  }

  /**
   * Adds the summary to {@code response}. It lists the latest misses, unless the query selects
   * other deadline statuses.
   */
  ObjectNode getSummary(ObjectNode response) throws HttpException {
    JobQuery query = JobQuery.of(parameters, JobCompletion.Result.values());
    Set<String> listedStatuses =
        query.statusCodes().isEmpty() ? Set.of("late", "failed") : query.statusCodes();
    Summary summary =
        new Summary(
            outcome -> listedStatuses.contains(outcome.verdict()),
            Math.min(MAX_LIMIT, parameters.getLimit(DEFAULT_LIMIT)));
    queryOutcomes(query, "7d", summary, response);
    return summary.writeJson(response);
  }

  ObjectNode getSuggestions(ObjectNode response) throws HttpException {
    Suggestions suggestions = new Suggestions();
    queryOutcomes(
        JobQuery.of(parameters, JobCompletion.Result.values()), "30d", suggestions, response);
    List<String> rules =
        reporter.getSettings().getRules().orderedRules().stream().map(Rule::name).toList();
    return suggestions.writeJson(response, rules, reporter.getTimeZone());
  }

  /**
   * Finds the outcome of {@code application}. The scan starts from the id's cluster timestamp,
   * because the job finished after that ResourceManager started.
   */
  Optional<Outcome> findJob(ApplicationId application) throws HttpException {
    String id = application.toString();
    List<Outcome> found =
        new ArrayList<>(reporter.getOutcomeLog().findRecentJob(id).stream().toList());
    if (found.isEmpty()) {
      Instant from =
          Instant.ofEpochMilli(
              Math.min(application.getClusterTimestamp(), reporter.getWallClockMs()));
      scanOutcomes(
          from.minus(Duration.ofDays(1)),
          now.plusDays(1).toInstant(),
          id,
          outcome -> {
            if (outcome.id().equals(id) && !outcome.describesPipelineRun()) {
              found.add(outcome);
            }
          });
    }
    return found.stream().findFirst();
  }

  private void queryOutcomes(
      JobQuery query, String defaultFrom, Consumer<Outcome> consumer, ObjectNode response)
      throws HttpException {
    Instant from =
        parameters
            .getPastInstant("from", defaultFrom, LocalTime.MIN, now)
            .truncatedTo(ChronoUnit.SECONDS);
    Instant to = parameters.getPastInstant("to", "now", LocalTime.MAX, now);
    if (from.isAfter(to)) {
      throw new HttpException(
          SC_BAD_REQUEST, "Invalid period: from (" + from + ") is after to (" + to + ").");
    }
    String pipeline = parameters.getLowerCase("pipeline");
    long unreadableLineCount =
        scanOutcomes(
            from,
            to,
            "",
            outcome -> {
              if (query.matches(outcome)
                  && (pipeline.isEmpty() || pipeline.equals(outcome.pipelineName()))
                  && caller.canView(outcome)) {
                consumer.accept(outcome);
              }
            });
    response
        .put("from", TextFormat.formatInstant(from.toEpochMilli(), reporter.getTimeZone()))
        .put("to", TextFormat.formatInstant(to.toEpochMilli(), reporter.getTimeZone()))
        .put("unreadableLines", unreadableLineCount);
  }

  private long scanOutcomes(Instant from, Instant to, String lineFilter, Consumer<Outcome> consumer)
      throws HttpException {
    try {
      if (!QUERY_PERMITS.tryAcquire(PERMIT_TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
        throw new HttpException(
            HttpException.TOO_MANY_REQUESTS,
            "Outcome query timed out after "
                + PERMIT_TIMEOUT_SECONDS
                + " s: the limit of concurrent queries is reached. Try again shortly.");
      }
      try {
        return reporter.getOutcomeLog().forEach(from, to, lineFilter, consumer);
      } finally {
        QUERY_PERMITS.release();
      }
    } catch (IOException | InterruptedException failure) {
      throw new HttpException(
          SC_INTERNAL_SERVER_ERROR, "Cannot read the stored outcomes: " + failure);
    }
  }
}
