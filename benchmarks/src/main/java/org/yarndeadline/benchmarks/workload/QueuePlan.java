package org.yarndeadline.benchmarks.workload;

import java.io.Serializable;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.thirdparty.com.google.common.base.Suppliers;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fifo.FifoScheduler;
import org.yarndeadline.benchmarks.InputException;
import org.yarndeadline.settings.SettingKeys;
import org.yarndeadline.settings.SettingValues;

/**
 * The queue configuration, which is the same for every scheduler.
 *
 * @param settings the settings of a {@code capacity-scheduler.xml}, including the plugin's
 * @param root the queue hierarchy as CapacityScheduler resolves it
 */
public record QueuePlan(Map<String, String> settings, QueueNode root) implements Serializable {
  public static final String PREFIX = "yarn.scheduler.capacity.";
  public static final String ROOT = "root";
  public static final String CALCULATOR_KEY = PREFIX + "resource-calculator";

  /**
   * The key under which {@code settings} has the text of a site's FairScheduler allocation file.
   */
  public static final String FAIR_ALLOCATIONS_KEY = "benchmarks.fair-allocations";

  /** The limit on AMs where no queues are configured. Hadoop's 10% would hold back the peers. */
  public static final String DEFAULT_AM_SHARE = "0.4";

  /** For queues that state no absolute amount. Round shares of it are whole megabytes. */
  private static final long NOMINAL_CLUSTER_MB = 1_024_000_000;

  private static final Supplier<QueuePlan> DEFAULT_PLAN =
      Suppliers.memoize(QueuePlan::createDefaultQueues);

  public QueuePlan(Map<String, String> settings) {
    this(settings, NOMINAL_CLUSTER_MB);
  }

  /** Converts absolute capacities to shares of {@code clusterMb}. */
  public QueuePlan(Map<String, String> settings, long clusterMb) {
    this(settings, QueueNode.read(settings, clusterMb));
  }

  /** Three queues, in which one user may fill the idle cluster. */
  public static QueuePlan getDefault() {
    return DEFAULT_PLAN.get();
  }

  private static QueuePlan createDefaultQueues() {
    Map<String, String> settings = new TreeMap<>();
    settings.put(PREFIX + "root.queues", "etl,reports,adhoc");
    settings.put(PREFIX + "maximum-am-resource-percent", DEFAULT_AM_SHARE);
    Map.of("etl", "50", "reports", "30", "adhoc", "20")
        .forEach((queue, capacity) -> {
          settings.put(PREFIX + "root." + queue + ".capacity", capacity);
          settings.put(PREFIX + "root." + queue + ".maximum-capacity", "100");
          settings.put(PREFIX + "root." + queue + ".user-limit-factor", "10");
        });
    return new QueuePlan(Collections.unmodifiableMap(settings));
  }

  /**
   * Returns the guaranteed share of each leaf that accepts new jobs, by full path. One leaf
   * represents all those that a parent creates on demand.
   */
  public Map<String, Double> getLeafShares() {
    Map<String, Double> shares = new LinkedHashMap<>();
    root.streamSubtree()
        .filter(queue -> !queue.stopped() && queue.children().isEmpty())
        .forEach(queue ->
            shares.put(queue.path() + (queue.createsChildren() ? ".default" : ""), queue.share()));
    return shares;
  }

  /**
   * Returns the full path of the existing or auto-created leaf with this name or path, ignoring
   * case.
   */
  public Optional<String> findLeaf(String name) {
    String parent = name.contains(".") ? StringUtils.substringBeforeLast(name, ".") : "";
    String leafName = name.substring(name.lastIndexOf('.') + 1);
    return findQueuesByName(name)
        .filter(queue -> queue.children().isEmpty() && !queue.createsChildren())
        .map(QueueNode::path)
        .findFirst()
        .or(() ->
            (parent.isEmpty() ? root.streamSubtree() : findQueuesByName(parent))
                .filter(
                    queue -> queue.createsChildren() && findQueuesByName(name).findAny().isEmpty())
                .map(queue -> queue.path() + "." + leafName)
                .findFirst());
  }

  /** Returns the scheduler of Hadoop that the settings select. */
  public Class<?> getSchedulerClass() {
    String configured = settings.getOrDefault(YarnConfiguration.RM_SCHEDULER, "");
    return Stream.<Class<?>>of(FairScheduler.class, FifoScheduler.class)
        .filter(scheduler -> configured.endsWith(scheduler.getSimpleName()))
        .findFirst()
        .orElse(CapacityScheduler.class);
  }

  /** Returns whether vcores limit allocation as well as memory. */
  public boolean limitsVcores() {
    return settings.getOrDefault(CALCULATOR_KEY, "").endsWith("DominantResourceCalculator");
  }

  /** Returns the plugin's subset of {@code settings}. */
  public SettingValues getPluginSettings() {
    return parsePluginSettings(settings);
  }

  public static SettingValues parsePluginSettings(Map<String, String> settings) {
    Map<String, String> pluginValues = new HashMap<>();
    settings.forEach((key, value) -> {
      if (key.startsWith(SettingKeys.PREFIX)) {
        pluginValues.put(key.substring(SettingKeys.PREFIX.length()), value);
      }
    });
    try {
      return new SettingValues(pluginValues);
    } catch (IllegalArgumentException exception) {
      throw new InputException(String.valueOf(exception.getMessage()), exception);
    }
  }

  /** Returns case-sensitive matches first, and then those nearest to the root. */
  private Stream<QueueNode> findQueuesByName(String name) {
    String suffix = "." + name.toLowerCase(Locale.ROOT);
    return root.streamSubtree()
        .filter(queue -> ("." + queue.path()).toLowerCase(Locale.ROOT).endsWith(suffix))
        .sorted(
            Comparator.comparing((QueueNode queue) -> !queue.path().endsWith(name))
                .thenComparingInt(queue -> queue.path().length()));
  }
}
