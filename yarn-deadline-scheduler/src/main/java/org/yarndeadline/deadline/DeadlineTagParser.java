package org.yarndeadline.deadline;

import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Parses the value of a deadline tag. Frameworks split tags at commas, so {@code 1 day, 3:00:00}
 * arrives as two unordered tags that must be rejoined.
 */
final class DeadlineTagParser {
  /** YARN allows ten tags by default. This bounds the work where a site allows far more. */
  private static final int MAX_FRAGMENTS = 9;

  /** The tags without a key, which may have been split from a deadline. */
  private final List<String> fragments;

  private final Instant submittedAt;
  private final ZoneId zone;

  DeadlineTagParser(List<Tag> tags, Instant submittedAt, ZoneId zone) {
    fragments =
        tags.stream()
            .filter(tag -> tag.key().isEmpty())
            .map(Tag::stripClosingBrackets)
            .filter(fragment ->
                fragment
                    .chars()
                    .anyMatch(character -> Character.isDigit(character) || character == '/'))
            .limit(MAX_FRAGMENTS)
            .toList();
    this.submittedAt = submittedAt;
    this.zone = zone;
  }

  Instant parseDeadline(Tag tag) throws TimeParseException {
    String head = tag.stripClosingBrackets();
    Instant standaloneDeadline;
    try {
      standaloneDeadline = Deadlines.parseOrThrow(head, submittedAt, submittedAt, zone);
    } catch (TimeParseException incomplete) {
      // Java prints dates with two commas.
      return findUniqueDeadline(
              joinFragments(head)
                  .flatMap(pair -> Stream.concat(Stream.of(pair), joinFragments(pair))))
          .orElseThrow(() -> incomplete);
    }
    for (String fragment : fragments) {
      // The fragment may be an unrelated site tag, for example a frequency such as 15m.
      if (!fragment.contains(":")
          && Durations.parse(fragment).isPresent()
          && Durations.parse(head + " " + fragment).isPresent()) {
        throw new TimeParseException(
            "tags are split at commas, so the tag '" + fragment + "' may or may not be part of it");
      }
    }
    // A bare number could add only a fraction of a second.
    return findUniqueDeadline(joinFragments(head).filter(text -> !text.matches(".*,\\d+")))
        .orElse(standaloneDeadline);
  }

  private Stream<String> joinFragments(String head) {
    return fragments.stream().map(fragment -> head + "," + fragment);
  }

  /**
   * Returns the single deadline that {@code texts} parse to. Only texts with a clock time are
   * considered, so that a site's numeric tag is not parsed as an hour.
   */
  private Optional<Instant> findUniqueDeadline(Stream<String> texts) throws TimeParseException {
    Set<Instant> deadlines =
        texts
            .filter(text -> text.contains(":"))
            .flatMap(text -> Deadlines.parse(text, submittedAt, zone).stream())
            .collect(Collectors.toSet());
    if (deadlines.size() > 1) {
      throw new TimeParseException(
          "tags are split at commas, and several others could be part of it");
    }
    return deadlines.stream().findAny();
  }
}
