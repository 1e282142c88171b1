package org.yarndeadline.yarn.report;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;

/** An application's scheduling properties, which YARN's state store saves until it ends. */
public final class SchedulingProperties {
  private static final List<String> OWN_KEYS =
      Stream.concat(
              Stream.of(StoredDeadline.KEY, SubmissionZone.KEY),
              Stream.of(StoredInstant.values()).map(instant -> instant.key))
          .toList();

  /** A client can set any property, and a longer value than this is none that was written here. */
  private static final int MAX_VALUE_LENGTH = 64;

  private SchedulingProperties() {}

  /** Returns the properties that this scheduler writes. */
  public static Map<String, String> getOwnProperties(RMApp app) {
    ApplicationSubmissionContext context = app.getApplicationSubmissionContext();
    Map<String, String> own = new TreeMap<>();
    if (context != null) {
      synchronized (context) {
        for (String key : OWN_KEYS) {
          String value = getProperties(context).get(key);
          if (value != null && value.length() <= MAX_VALUE_LENGTH) {
            own.put(key, value);
          }
        }
      }
    }
    return own;
  }

  /** Sets those of {@code properties} that {@code app} lacks. */
  public static void restoreOwnProperties(RMApp app, Map<String, String> properties) {
    Map<String, String> current = getOwnProperties(app);
    for (String key : OWN_KEYS) {
      String value = properties.get(key);
      if (value != null && !current.containsKey(key)) {
        putProperty(app.getApplicationSubmissionContext(), key, value);
      }
    }
  }

  static Map<String, String> getProperties(ApplicationSubmissionContext context) {
    return Objects.requireNonNullElse(context.getApplicationSchedulingPropertiesMap(), Map.of());
  }

  static void putProperty(ApplicationSubmissionContext context, String key, String value) {
    synchronized (context) {
      Map<String, String> properties = new HashMap<>(getProperties(context));
      properties.put(key, value);
      context.setApplicationSchedulingPropertiesMap(properties);
    }
  }
}
