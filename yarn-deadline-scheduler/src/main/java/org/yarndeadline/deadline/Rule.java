package org.yarndeadline.deadline;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * The operator's settings for the jobs that match all {@code conditions}. A job's own tags take
 * precedence.
 *
 * @param deadline a text that {@link Deadlines} can parse, or {@link #NO_DEADLINE}
 */
public record Rule(
    String name,
    List<Condition> conditions,
    Optional<String> deadline,
    Optional<String> pipeline,
    Optional<String> profile,
    Optional<Duration> runtime,
    Optional<Boolean> service,
    Optional<Boolean> session,
    Optional<CronSchedule> schedule) {

  /** As a rule's deadline, this disables the queue's default for the job. */
  public static final String NO_DEADLINE = "none";

  /** Returns its name as jobs and stored pipelines refer to it. */
  String getKey() {
    return name.toLowerCase(Locale.ROOT);
  }

  public boolean setsDeadline() {
    return deadline.filter(text -> !text.equals(NO_DEADLINE)).isPresent();
  }

  /** Returns whether a job in {@code queuePath} can match. */
  public boolean canMatchQueue(String queuePath) {
    return conditions.stream()
        .allMatch(condition ->
            condition.field() != Condition.Field.QUEUE || condition.matchesQueue(queuePath));
  }
}
