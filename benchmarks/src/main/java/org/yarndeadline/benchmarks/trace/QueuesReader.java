package org.yarndeadline.benchmarks.trace;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.xml.stream.XMLStreamException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.yarndeadline.benchmarks.InputException;
import org.yarndeadline.benchmarks.workload.QueuePlan;

/**
 * Reads an operator's {@code capacity-scheduler.xml} or {@code fair-scheduler.xml}, or their
 * directory.
 */
public final class QueuesReader {
  /**
   * The keys that affect scheduling. A site's other keys configure servers, stores and security.
   */
  static final Pattern INCLUDED_KEYS =
      Pattern.compile(
          "yarn\\.(scheduler\\.(capacity|deadline)\\.|scheduler\\.fair\\.(assignmultiple|(dynamic\\.)?max\\.assign|sizebasedweight|locality\\.threshold|preemption)|resource-types"
              + "|resourcemanager\\.(scheduler\\.class|scheduler\\.monitor\\.enable|monitor\\.capacity\\.)).*");

  /**
   * Simulated nodes have no labels, and multi-node placement sorts them on a thread of its own.
   * Mappings would move jobs out of their recorded queues.
   */
  private static final Pattern EXCLUDED_KEYS =
      Pattern.compile("node-label|multi-node|queue-mappings|mapping-rule|priority-mappings");

  private QueuesReader() {}

  /** Reads the settings, except those that cannot be simulated. */
  public static QueuePlan read(Path fileOrDirectory, long clusterMb) {
    Path file =
        Files.isDirectory(fileOrDirectory)
            ? fileOrDirectory.resolve(YarnConfiguration.CS_CONFIGURATION_FILE)
            : fileOrDirectory;
    Path fairFile =
        Files.isDirectory(fileOrDirectory)
            ? fileOrDirectory.resolve(FairAllocationReader.FILE_NAME)
            : file;
    boolean hasFairFile = FairAllocationReader.isAllocationFile(fairFile);
    boolean hasCapacityFile = !hasFairFile || (!file.equals(fairFile) && Files.exists(file));
    Map<String, String> settings =
        hasCapacityFile ? readSettings(file) : selectSettings(loadSiblings(file));
    if (hasFairFile
        && (!hasCapacityFile
            || settings
                .getOrDefault(YarnConfiguration.RM_SCHEDULER, "")
                .endsWith("FairScheduler"))) {
      settings.keySet().removeIf(key -> key.startsWith(QueuePlan.PREFIX + QueuePlan.ROOT));
      settings.putAll(FairAllocationReader.readSettings(fairFile, clusterMb));
    }
    if (!settings.containsKey(QueuePlan.PREFIX + "root.queues")) {
      throw new InputException(file + ": " + QueuePlan.PREFIX + "root.queues is not set");
    }
    try {
      QueuePlan.parsePluginSettings(settings);
      return new QueuePlan(settings, clusterMb);
    } catch (InputException exception) {
      throw new InputException(file + ": " + exception.getMessage(), exception);
    }
  }

  /** Returns the scheduling settings of {@code file} and of the site files beside it. */
  static Map<String, String> readSettings(Path file) {
    Configuration conf = loadSiblings(file);
    addResource(file, conf);
    return selectSettings(conf);
  }

  private static Configuration loadSiblings(Path file) {
    var conf = new Configuration(/* loadDefaults= */ false);
    Stream.of(
            YarnConfiguration.RESOURCE_TYPES_CONFIGURATION_FILE,
            YarnConfiguration.YARN_SITE_CONFIGURATION_FILE)
        .map(file::resolveSibling)
        .filter(Files::isRegularFile)
        .forEach(siblingFile -> addResource(siblingFile, conf));
    return conf;
  }

  private static Map<String, String> selectSettings(Configuration conf) {
    Map<String, String> settings = new TreeMap<>();
    for (Map.Entry<String, String> setting : conf) {
      String key = setting.getKey();
      if (INCLUDED_KEYS.matcher(key).matches() && !EXCLUDED_KEYS.matcher(key).find()) {
        settings.put(key, conf.getTrimmed(key));
      }
    }
    return settings;
  }

  private static void addResource(Path file, Configuration conf) {
    if (!Files.isRegularFile(file)) {
      throw new InputException(file + ": no such file");
    }
    try {
      conf.addResource(file.toUri().toURL());
      // Hadoop reads a file only when it first needs a value.
      conf.get(YarnConfiguration.RM_SCHEDULER);
    } catch (RuntimeException | IOException e) {
      if (e.getCause() instanceof XMLStreamException xmlException
          && xmlException.getLocation() != null) {
        String cause = String.valueOf(xmlException.getMessage()).lines().findFirst().orElse("");
        throw new InputLocation(file, xmlException.getLocation().getLineNumber())
            .createException("not XML: " + cause);
      }
      throw new InputException(file + ": " + e.getMessage(), e);
    }
  }
}
