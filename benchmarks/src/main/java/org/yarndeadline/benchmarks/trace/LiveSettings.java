package org.yarndeadline.benchmarks.trace;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.yarndeadline.DeadlineScheduler;
import org.yarndeadline.benchmarks.workload.QueuePlan;
import org.yarndeadline.cli.RmWebServices;

/**
 * The scheduling settings of a live ResourceManager, from the most complete source that it offers.
 *
 * @param notices what could not be read
 * @param fairAllocationFile the site's {@code fair-scheduler.xml}, if it runs FairScheduler
 */
record LiveSettings(
    Map<String, String> values, List<String> notices, Optional<Path> fairAllocationFile) {
  private static final String INCOMPLETE_NOTICE =
      "Only the queues and the start-up settings could be read from the ResourceManager. Rules,"
          + " the resource calculator and disable_preemption in capacity-scheduler.xml, and refreshed"
          + " values, could not. Give --queues with the site's configuration directory to use them.";

  private static final String INCOMPLETE_FAIR_NOTICE =
      "fair-scheduler.xml could not be read, so the queues' shares are those of the export's time,"
          + " and limits on users and AMs are defaults. Give --queues with that file to use it.";

  private static final String QUEUE_PREFIX = QueuePlan.PREFIX + QueuePlan.ROOT + ".";

  /**
   * Reads the settings.
   *
   * @param scheduler the response of {@code /ws/v1/cluster/scheduler}
   */
  static LiveSettings read(RmWebServices rm, JsonNode scheduler) {
    Map<String, String> values = readProperties(rm, "/conf");
    values.keySet().removeIf(key -> key.startsWith(QUEUE_PREFIX));
    List<String> notices = new ArrayList<>();
    // The first needs this scheduler, in any mode, and the second a mutable queue store.
    for (String path : List.of("/deadline/v1/configuration", "/ws/v1/cluster/scheduler-conf")) {
      Map<String, String> current = readProperties(rm, path);
      if (current.containsKey(QUEUE_PREFIX + "queues")) {
        values.putAll(current);
        if (DeadlineScheduler.class.getName().equals(values.get(YarnConfiguration.RM_SCHEDULER))
            && !QueuePlan.parsePluginSettings(values).isWatchMode()) {
          notices.add(
              "The site already runs the deadline scheduler. current is CapacityScheduler with its queues.");
        }
        return new LiveSettings(values, notices, Optional.empty());
      }
    }
    QueueSettings.addQueues(scheduler, values);
    Optional<Path> fairFile = Optional.empty();
    if (scheduler.has("rootQueue")) {
      fairFile =
          rm.getConfigDirectory()
              .map(directory -> directory.resolve(FairAllocationReader.FILE_NAME))
              .filter(FairAllocationReader::isAllocationFile);
      notices.add(fairFile.map(LiveSettings::describeFile).orElse(INCOMPLETE_FAIR_NOTICE));
    } else if (scheduler.has("queueName")) {
      notices.add(
          addLocalSettings(rm, values).map(LiveSettings::describeFile).orElse(INCOMPLETE_NOTICE));
    }
    return new LiveSettings(values, notices, fairFile);
  }

  private static String describeFile(Path file) {
    return "The settings that the ResourceManager does not serve were read from " + file + ".";
  }

  /**
   * Adds what the REST API lacks from the local {@code capacity-scheduler.xml}, and returns that
   * file. A client's copy is often stale, so it must have the same top-level queues.
   */
  private static Optional<Path> addLocalSettings(RmWebServices rm, Map<String, String> values) {
    Optional<Path> file =
        rm.getConfigDirectory()
            .map(directory -> directory.resolve(YarnConfiguration.CS_CONFIGURATION_FILE))
            .filter(Files::isRegularFile);
    Map<String, String> local = file.map(QueuesReader::readSettings).orElse(Map.of());
    if (!getTopQueues(local).equals(getTopQueues(values))) {
      return Optional.empty();
    }
    local.forEach((key, value) -> {
      if (!key.startsWith(QUEUE_PREFIX) || key.endsWith("disable_preemption")) {
        values.put(key, value);
      }
    });
    return file;
  }

  private static Set<String> getTopQueues(Map<String, String> settings) {
    return Set.copyOf(
        List.of(StringUtils.split(settings.getOrDefault(QUEUE_PREFIX + "queues", ""), ", \n")));
  }

  /** Returns no settings if {@code path} does not exist, or is restricted to administrators. */
  private static Map<String, String> readProperties(RmWebServices rm, String path) {
    Map<String, String> values = new TreeMap<>();
    JsonNode response;
    try {
      response = rm.get(path, Map.of());
    } catch (IOException unavailable) {
      return values;
    }
    JsonNode properties =
        response.has("properties") ? response.path("properties") : response.findPath("property");
    for (JsonNode property : QueueSettings.toNodeList(properties)) {
      String key = property.path(property.has("key") ? "key" : "name").asText();
      if (QueuesReader.INCLUDED_KEYS.matcher(key).matches()
          && !property.path("resource").asText().equals("yarn-default.xml")) {
        values.put(key, property.path("value").asText());
      }
    }
    return values;
  }
}
