package org.yarndeadline.deadline;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * The scheduler's tags of one job, parsed. Other tags are ignored.
 *
 * @param errors why a deadline tag is invalid; any error is a reason to reject the job
 * @param warnings a message for each other invalid tag, which is ignored because a site may use it
 *     for its own purposes
 */
public record JobTags(
    Optional<Instant> deadline,
    Optional<Duration> runtime,
    Optional<String> profile,
    Optional<String> pipeline,
    Optional<String> pipelineRun,
    boolean finalStage,
    Optional<Boolean> session,
    int gangSize,
    List<String> errors,
    List<String> warnings) {

  private static final String DEADLINE = "deadline";

  /** As in {@code deadline 30m} and {@code team=ads;deadline=30m}. */
  private static final Pattern MISPLACED_DEADLINE =
      Pattern.compile("(^|[\\s;=\"'])deadline(\\s*[=:]|\\s+\\d)", Pattern.CASE_INSENSITIVE);

  public static JobTags parse(Collection<String> texts, Instant submittedAt, ZoneId zone) {
    List<Tag> tags = texts.stream().sorted().map(Tag::of).toList();
    List<String> errors = new ArrayList<>();
    List<String> warnings = new ArrayList<>();
    Optional<Instant> deadline =
        parseDeadline(tags, new DeadlineTagParser(tags, submittedAt, zone), errors);
    for (Tag tag : tags) {
      if (!tag.key().equals(DEADLINE) && MISPLACED_DEADLINE.matcher(tag.text()).find()) {
        warnings.add(formatIgnoredTag(tag, "a deadline is a tag of its own, such as deadline=30m"));
      }
    }
    Optional<Duration> runtime =
        parseOptionalTag(
            tags, "runtime", JobTags::parseRuntime, "a duration above zero, such as 30m", warnings);
    Optional<String> profile =
        parseOptionalTag(tags, "profile", JobTags::parseName, "a name", warnings);
    Optional<String> pipeline =
        parseOptionalTag(tags, "pipeline", JobTags::parseName, "a name", warnings);
    Optional<String> run =
        parseOptionalTag(tags, "pipeline-run", JobTags::parseName, "a name", warnings);
    Optional<Boolean> finalStage =
        parseOptionalTag(tags, "pipeline-final", JobTags::parseBoolean, "true or false", warnings);
    Optional<Boolean> session =
        parseOptionalTag(tags, "session", JobTags::parseBoolean, "true or false", warnings);
    Optional<Integer> gangSize =
        parseOptionalTag(tags, "gang", JobTags::parseCount, "a number from 1 to 999999", warnings);
    return new JobTags(
        deadline,
        runtime,
        profile,
        pipeline,
        run,
        finalStage.orElse(false),
        session,
        gangSize.orElse(1),
        List.copyOf(errors),
        List.copyOf(warnings));
  }

  /** Normalizes {@code text} as if it were the value of a name tag. */
  public static Optional<String> normalizeName(String text) {
    return parseName(Tag.of("name=" + text));
  }

  private static Optional<Instant> parseDeadline(
      List<Tag> tags, DeadlineTagParser parser, List<String> errors) {
    Map<Instant, String> tagsByValue = new LinkedHashMap<>();
    for (Tag tag : tags) {
      if (tag.key().equals(DEADLINE)) {
        try {
          tagsByValue.put(parser.parseDeadline(tag), tag.toQuotedText());
        } catch (TimeParseException exception) {
          errors.add(
              "Cannot read the tag " + tag.toQuotedText() + ": " + exception.getReason() + ".");
        }
      }
    }
    if (tagsByValue.size() > 1) {
      errors.add("The tags " + String.join(" and ", tagsByValue.values()) + " disagree.");
      return Optional.empty();
    }
    return tagsByValue.keySet().stream().findFirst();
  }

  private static <T> Optional<T> parseOptionalTag(
      List<Tag> tags,
      String key,
      Function<Tag, Optional<T>> parser,
      String expectedFormat,
      List<String> warnings) {
    Map<T, String> tagsByValue = new LinkedHashMap<>();
    for (Tag tag : tags) {
      if (tag.key().equals(key)) {
        parser
            .apply(tag)
            .ifPresentOrElse(
                value -> tagsByValue.put(value, tag.toQuotedText()),
                () -> warnings.add(formatIgnoredTag(tag, "it is not " + expectedFormat)));
      }
    }
    if (tagsByValue.size() > 1) {
      warnings.add(
          "Ignored the tags " + String.join(" and ", tagsByValue.values()) + ": they disagree.");
      return Optional.empty();
    }
    return tagsByValue.keySet().stream().findFirst();
  }

  private static String formatIgnoredTag(Tag tag, String reason) {
    return "Ignored the tag " + tag.toQuotedText() + ": " + reason + ".";
  }

  private static Optional<Duration> parseRuntime(Tag tag) {
    return Durations.parse(tag.stripClosingBrackets()).filter(time -> time.toMillis() > 0);
  }

  private static Optional<String> parseName(Tag tag) {
    return Optional.of(tag.value()).filter(name -> !name.isEmpty());
  }

  private static Optional<Boolean> parseBoolean(Tag tag) {
    return Optional.of(tag.stripClosingBrackets())
        .filter(text -> text.equals("true") || text.equals("false"))
        .map(Boolean::valueOf);
  }

  private static Optional<Integer> parseCount(Tag tag) {
    return Optional.of(tag.stripClosingBrackets())
        .filter(text -> text.matches("0*[1-9]\\d{0,5}"))
        .map(Integer::valueOf);
  }
}
