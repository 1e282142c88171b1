package org.yarndeadline.yarn.compat;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reports the CapacityScheduler settings that have no effect with this scheduler, and their
 * replacements.
 */
public final class ReplacedSettings {
  private static final Logger LOG = LoggerFactory.getLogger(ReplacedSettings.class);

  private static final String CAPACITY_PREFIX = "yarn.scheduler.capacity.";
  private static final String MONITOR_PREFIX = "yarn.resourcemanager.monitor.capacity.preemption.";

  /** Settings that only CapacityScheduler's own allocator reads, by key suffix. */
  private static final Map<String, String> REPLACEMENTS =
      Map.of(
          "locality-delay",
          "yarn.scheduler.deadline.placement.max-wait bounds the wait for locality",
          "locality-additional-delay",
          "yarn.scheduler.deadline.placement.max-wait bounds the wait for locality",
          "multi-node-placement-enabled",
          "every round chooses among all nodes, by cost",
          "maximum-offswitch-assignments",
          "each further container on a node costs more, which spreads them",
          "maximum-container-assignments",
          "each further container on a node costs more, which spreads them",
          "select_based_on_reserved_containers",
          "one node is always cleared for a large container");

  /** Values that turn a setting off, or that Hadoop's sample file gives it. */
  private static final Set<String> IGNORED_VALUES = Set.of("false", "-1", "1", "40");

  private ReplacedSettings() {}

  public static void logWarnings(Configuration conf) {
    findWarnings(conf).forEach(LOG::warn);
  }

  /** Returns one warning for each replaced setting that has a non-default value in {@code conf}. */
  public static List<String> findWarnings(Configuration conf) {
    List<String> warnings = new ArrayList<>();
    for (String prefix : List.of(CAPACITY_PREFIX, MONITOR_PREFIX)) {
      new TreeMap<>(conf.getPropsWithPrefix(prefix))
          .forEach((key, value) ->
              REPLACEMENTS.forEach((keySuffix, replacement) -> {
                if (key.endsWith(keySuffix)
                    && !IGNORED_VALUES.contains(value.strip().toLowerCase(Locale.ROOT))) {
                  warnings.add(prefix + key + " has no effect: " + replacement + ".");
                }
              }));
    }
    return warnings;
  }
}
