package org.yarndeadline.deadline;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * One condition of a rule. It matches if any of {@code patterns} matches any form of the job's
 * value for {@code field}.
 */
public record Condition(Field field, List<Glob> patterns) {
  /** The job attribute that a condition matches. */
  public enum Field {
    USER,
    QUEUE,
    TYPE,
    NAME,
    TAG;

    /** Returns the field's name in a setting's key. */
    public String getKey() {
      return name().toLowerCase(Locale.ROOT);
    }

    List<String> getMatchValues(Submission.Application app, String queue) {
      Stream<String> texts =
          switch (this) {
            case USER -> Stream.of(app.user());
            case QUEUE -> listQueueNames(queue);
            case TYPE -> Stream.of(app.type());
            case NAME -> Stream.of(app.name());
            case TAG ->
                app.tags().stream().flatMap(tag -> Stream.of(tag, Tag.of(tag).toNormalizedText()));
          };
      return texts.distinct().map(Glob::normalizeInput).toList();
    }
  }

  /**
   * Parses a list of patterns. For {@link Field#NAME}, {@code text} is one pattern, because a job
   * name may contain commas.
   */
  public static Condition of(Field field, String text) {
    return new Condition(
        field,
        (field == Field.NAME ? Stream.of(text) : Stream.of(text.split("[,\\r\\n]", -1)))
            .map(pattern -> pattern.strip().toLowerCase(Locale.ROOT).replaceAll("\\*+", "*"))
            .map(pattern -> pattern.replaceFirst("(?s)^[\"'\\p{Pi}](.*)[\"'\\p{Pf}]$", "$1"))
            .map(pattern -> field == Field.TAG ? Tag.of(pattern).toNormalizedText() : pattern)
            .filter(pattern -> !pattern.isEmpty())
            .distinct()
            .map(Glob::new)
            .toList());
  }

  /**
   * Returns whether the patterns show that this condition matches every job that {@code other}
   * matches.
   */
  public boolean subsumes(Condition other) {
    // When a pattern is matched as text, only a wildcard can match its wildcards.
    return field == other.field
        && other.patterns.stream()
            .allMatch(pattern -> matchesAnyValue(List.of(pattern.toString())));
  }

  /**
   * Returns whether this condition matches every job. A tag condition never does, because a job may
   * have no tags.
   */
  public boolean matchesAllJobs() {
    return field != Field.TAG && patterns.contains(new Glob("*"));
  }

  /** Returns whether this queue condition matches the queue at {@code path}. */
  public boolean matchesQueue(String path) {
    return matchesAnyValue(listQueueNames(path).map(Glob::normalizeInput).toList());
  }

  boolean matchesAnyValue(List<String> values) {
    for (Glob pattern : patterns) {
      for (String text : values) {
        if (pattern.matches(text)) {
          return true;
        }
      }
    }
    return false;
  }

  /** Lists the queue and each ancestor by full path, by path without "root.", and by short name. */
  private static Stream<String> listQueueNames(String path) {
    List<String> names = new ArrayList<>();
    for (int end = path.length(); end > 0; end = path.lastIndexOf('.', end - 1)) {
      String queue = path.substring(0, end);
      names.add(queue);
      names.add(queue.substring(queue.indexOf('.') + 1));
      names.add(queue.substring(queue.lastIndexOf('.') + 1));
    }
    return names.stream();
  }
}
