package org.yarndeadline.web;

import static javax.servlet.http.HttpServletResponse.SC_BAD_REQUEST;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.ResolverStyle;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import javax.servlet.http.HttpServletRequest;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.http.HtmlQuoting;
import org.yarndeadline.deadline.Deadlines;
import org.yarndeadline.deadline.Durations;
import org.yarndeadline.deadline.TimeParseException;
import org.yarndeadline.forecast.TextFormat;

/** A request's parameters. An absent one is empty. */
record RequestParameters(HttpServletRequest request) {
  /** Hadoop's server has quoted every parameter for HTML. */
  String getText(String name) {
    return Objects.requireNonNullElse(HtmlQuoting.unquoteHtmlChars(request.getParameter(name)), "")
        .strip();
  }

  String getLowerCase(String name) {
    return getText(name).toLowerCase(Locale.ROOT);
  }

  /** Parses the parameter {@code name} as a comma-separated list of {@code allowedValues}. */
  <E extends Enum<?>> List<E> getEnumList(String name, E[] allowedValues) throws HttpException {
    List<String> allowedCodes = Arrays.stream(allowedValues).map(TextFormat::toCode).toList();
    List<E> selected = new ArrayList<>();
    for (String token : getLowerCase(name).split(",", -1)) {
      int index = allowedCodes.indexOf(token.strip().replaceAll("[- ]", "_"));
      if (index >= 0) {
        selected.add(allowedValues[index]);
      } else if (!token.isBlank()) {
        throw new HttpException(
            SC_BAD_REQUEST,
            "Each " + name + " must be one of " + String.join(", ", allowedCodes) + ".");
      }
    }
    return selected;
  }

  int getLimit(int defaultValue) throws HttpException {
    String limit = getText("limit");
    if (!limit.matches("\\d{0,9}")) {
      throw new HttpException(SC_BAD_REQUEST, "The limit must be a number of jobs, from 0 up.");
    }
    return limit.isEmpty() ? defaultValue : Integer.parseInt(limit);
  }

  /**
   * Parses the parameter {@code name} as a duration before {@code now}, a date, or an instant in a
   * deadline tag's format.
   *
   * @param timeOfDate the time of day for a date without one
   */
  Instant getPastInstant(String name, String defaultValue, LocalTime timeOfDate, ZonedDateTime now)
      throws HttpException {
    String text = StringUtils.defaultIfEmpty(getLowerCase(name), defaultValue);
    Optional<Duration> ago = Durations.parse(text.replaceFirst("ago$", "").strip());
    if (text.equals("now") || ago.isPresent()) {
      return now.toInstant().minus(ago.orElse(Duration.ZERO));
    }
    try {
      if (text.matches("\\d{4}[-/.]\\d\\d?[-/.]\\d\\d?")) {
        LocalDate date =
            LocalDate.parse(
                text.replaceAll("[/.]", "-"),
                DateTimeFormatter.ofPattern("uuuu-M-d").withResolverStyle(ResolverStyle.STRICT));
        return date.atTime(timeOfDate).atZone(now.getZone()).toInstant();
      }
      // Parsing relative to one day ago resolves a time of day to its latest occurrence.
      Instant dayAgo = now.minusDays(1).toInstant();
      return Deadlines.parseOrThrow(text, dayAgo, dayAgo, now.getZone());
    } catch (TimeParseException | DateTimeException exception) {
      throw new HttpException(
          SC_BAD_REQUEST,
          "Cannot read '%s' for %s. Give a time ago (7d), a date (2027-01-02) or an instant (2027-01-02T06:00Z)."
              .formatted(TextFormat.sanitizeLine(text), name));
    }
  }
}
