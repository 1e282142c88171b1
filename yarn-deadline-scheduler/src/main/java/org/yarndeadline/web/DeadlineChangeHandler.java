package org.yarndeadline.web;

import static javax.servlet.http.HttpServletResponse.SC_BAD_REQUEST;
import static javax.servlet.http.HttpServletResponse.SC_CONFLICT;
import static javax.servlet.http.HttpServletResponse.SC_FORBIDDEN;
import static javax.servlet.http.HttpServletResponse.SC_SERVICE_UNAVAILABLE;

import java.io.IOException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.yarn.server.resourcemanager.RMAuditLogger;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.yarndeadline.deadline.Deadlines;
import org.yarndeadline.deadline.Durations;
import org.yarndeadline.deadline.TimeParseException;
import org.yarndeadline.forecast.TextFormat;
import org.yarndeadline.yarn.report.Reporter;

/** Sets and clears deadlines for callers, and audits each attempt. */
final class DeadlineChangeHandler {
  /** The text that clears a deadline. */
  static final String NONE = "none";

  private static final String OPERATION = "Update Application Deadline";

  /** Each change writes to the state store, whose failure is fatal to the ResourceManager. */
  private static final int MAX_PER_MINUTE = 120;

  private final Map<String, Integer> changesByUser = new HashMap<>();
  private long minute;

  void changeDeadline(Reporter reporter, Caller caller, RMApp app, String text)
      throws HttpException {
    String user = TextFormat.sanitizeLine(caller.getName());
    String target = "DeadlineScheduler, from " + caller.getAddress();
    try {
      if (!caller.canModify(app)) {
        throw new HttpException(
            SC_FORBIDDEN,
            "User "
                + user
                + " may not change this job: that is for its owner and its queue's administrators.");
      }
      long nowMs = reporter.getWallClockMs();
      Optional<Instant> deadline =
          parseDeadline(text, app, Instant.ofEpochMilli(nowMs), reporter.getTimeZone());
      enforceRateLimit(user, nowMs);
      if (!reporter.changeDeadline(app.getApplicationId(), deadline)) {
        throw new HttpException(
            SC_CONFLICT,
            "Only a job that is accepted or running can be given a deadline, and this one is "
                + TextFormat.formatEnum(app.getState())
                + ".");
      }
      String newDeadline = deadline.map(Instant::toString).orElse(NONE);
      RMAuditLogger.logSuccess(
          user, OPERATION, target + ", to " + newDeadline, app.getApplicationId());
    } catch (HttpException | IOException failure) {
      String message = String.valueOf(failure.getMessage());
      RMAuditLogger.logFailure(
          user, OPERATION, "MODIFY_APP", target, message, app.getApplicationId());
      throw failure instanceof HttpException httpException
          ? httpException
          : new HttpException(SC_SERVICE_UNAVAILABLE, message);
    }
  }

  /** As in a tag, a duration counts from submission. A time of day is the next from now. */
  private static Optional<Instant> parseDeadline(String text, RMApp app, Instant now, ZoneId zone)
      throws HttpException {
    String value = text.strip().toLowerCase(Locale.ROOT).replaceFirst("^deadline\\s*[=:]\\s*", "");
    if (value.equals(NONE)) {
      return Optional.empty();
    }
    if (value.startsWith("now")) {
      return Optional.of(
          Durations.parse(value.substring("now".length()))
              .map(now::plus)
              .orElseThrow(() -> createParseError(text, "a duration must follow now")));
    }
    try {
      return Optional.of(
          Deadlines.parseOrThrow(value, Instant.ofEpochMilli(app.getSubmitTime()), now, zone));
    } catch (TimeParseException exception) {
      throw createParseError(text, exception.getReason());
    }
  }

  private static HttpException createParseError(String text, String reason) {
    return new HttpException(
        SC_BAD_REQUEST,
        "Cannot read the deadline '%s': %s. Give none, a duration from now (now+30m), %s."
            .formatted(TextFormat.sanitizeLine(text), reason, Deadlines.VALID_FORMS));
  }

  private synchronized void enforceRateLimit(String user, long nowMs) throws HttpException {
    long thisMinute = TimeUnit.MILLISECONDS.toMinutes(nowMs);
    if (thisMinute != minute) {
      minute = thisMinute;
      changesByUser.clear();
    }
    if (changesByUser.merge(user, 1, Integer::sum) > MAX_PER_MINUTE) {
      throw new HttpException(
          HttpException.TOO_MANY_REQUESTS,
          "A user may change at most " + MAX_PER_MINUTE + " deadlines a minute.");
    }
  }
}
