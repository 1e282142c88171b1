package org.yarndeadline.yarn.report;

import java.time.Instant;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A changed deadline, stored in the application's scheduling properties, which YARN's state store
 * saves with the application. Version 1 is {@code v1:} followed by epoch milliseconds or {@code
 * none}.
 *
 * @param deadline empty if it was cleared
 */
public record StoredDeadline(Optional<Instant> deadline) {
  static final String KEY = "yarn.scheduler.deadline.changed";

  private static final Logger LOG = LoggerFactory.getLogger(StoredDeadline.class);
  private static final Pattern VERSION_1 = Pattern.compile("v1:(?:none|(-?\\d{1,15}))");

  /**
   * Returns empty if the deadline was never changed, or is stored in an unknown format, such as
   * that of a later release.
   */
  public static Optional<StoredDeadline> readFrom(ApplicationSubmissionContext context) {
    String text = SchedulingProperties.getProperties(context).get(KEY);
    if (text == null) {
      return Optional.empty();
    }
    Matcher matcher = VERSION_1.matcher(text);
    if (!matcher.matches()) {
      LOG.warn(
          "Cannot parse the stored deadline of {}; using its tag or its queue's default",
          context.getApplicationId());
      return Optional.empty();
    }
    return Optional.of(
        new StoredDeadline(
            Optional.ofNullable(matcher.group(1)).map(Long::valueOf).map(Instant::ofEpochMilli)));
  }

  void writeTo(ApplicationSubmissionContext context) {
    SchedulingProperties.putProperty(
        context,
        KEY,
        "v1:" + deadline.map(instant -> Long.toString(instant.toEpochMilli())).orElse("none"));
  }
}
