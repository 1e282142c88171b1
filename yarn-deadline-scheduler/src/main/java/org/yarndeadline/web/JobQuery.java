package org.yarndeadline.web;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.yarndeadline.forecast.JobMetadata;
import org.yarndeadline.forecast.TextFormat;
import org.yarndeadline.outcome.Outcome;

/** The filters of a request for jobs or outcomes. An absent filter matches every job. */
record JobQuery(String queue, String user, List<String> searchTerms, Set<String> statusCodes) {
  /** The numbers that the ids of an application, its job, attempts, containers and DAGs share. */
  private static final Pattern ANY_ID =
      Pattern.compile(
          ".*?(?:application|job|appattempt|attempt|task|container(?:_e\\d+)?|dag)_(\\d{1,19})_(\\d{1,9})(?!\\d).*");

  /** Bounds the cost of a search. */
  private static final int MAX_SEARCH_TERMS = 10;

  /**
   * Parses the filters in {@code parameters}.
   *
   * @param allowedStatuses the valid values of the {@code verdict} parameter
   */
  static JobQuery of(RequestParameters parameters, Enum<?>[] allowedStatuses) throws HttpException {
    return new JobQuery(
        parameters.getText("queue"),
        parameters.getText("user"),
        Arrays.stream(StringUtils.split(parameters.getLowerCase("search")))
            .limit(MAX_SEARCH_TERMS)
            .map(term -> findApplicationId(term).map(ApplicationId::toString).orElse(term))
            .toList(),
        parameters.getEnumList("verdict", allowedStatuses).stream()
            .map(TextFormat::toCode)
            .collect(Collectors.toSet()));
  }

  /**
   * Extracts the application id from any YARN, MapReduce or Tez id in {@code text}, which may be a
   * URL.
   */
  static Optional<ApplicationId> findApplicationId(String text) {
    Matcher id = ANY_ID.matcher(text.strip().toLowerCase(Locale.ROOT));
    return id.matches() && NumberUtils.toLong(id.group(1), -1) >= 0
        ? Optional.of(
            ApplicationId.newInstance(Long.parseLong(id.group(1)), Integer.parseInt(id.group(2))))
        : Optional.empty();
  }

  /** Applies all filters except the deadline status. */
  boolean matches(JobMetadata job, String path) {
    return matches(job.id(), job.name(), job.user(), path, job.tags());
  }

  /** Applies all filters except the deadline status. */
  boolean matches(Outcome job) {
    return matches(job.id(), job.name(), job.user(), job.queue(), job.tags());
  }

  boolean matchesStatus(String statusCode) {
    return statusCodes.isEmpty() || statusCodes.contains(statusCode);
  }

  /** The queue filter is a path or a path suffix, and also matches descendant queues. */
  private boolean matches(String id, String name, String owner, String path, List<String> tags) {
    return (queue.isEmpty() || ("." + path + ".").contains("." + queue + "."))
        && (user.isEmpty() || user.equals(owner))
        && (searchTerms.isEmpty()
            || searchTerms.stream()
                .allMatch(
                    String.join(" ", id, name, owner, path, String.join(" ", tags))
                            .toLowerCase(Locale.ROOT)
                        ::contains));
  }
}
