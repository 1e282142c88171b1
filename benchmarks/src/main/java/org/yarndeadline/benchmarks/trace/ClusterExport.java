package org.yarndeadline.benchmarks.trace;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.benchmarks.InputException;
import org.yarndeadline.benchmarks.workload.ClusterSpec;
import org.yarndeadline.cli.RmWebServices;

/**
 * A directory with a live ResourceManager's jobs, nodes and queues, for any scheduler. The queues
 * are written as CapacityScheduler settings.
 */
public record ClusterExport(Path directory) {
  private static final String APPS = "apps.json";
  private static final String NODES = "nodes.json";
  private static final String MANIFEST = "export.json";
  private static final String CLUSTER = "/ws/v1/cluster/";
  private static final ObjectMapper JSON = new ObjectMapper();

  /**
   * The content of {@code export.json}.
   *
   * @param notices what could not be read from the ResourceManager
   */
  private record Manifest(int version, @Nullable List<String> notices) {
    static final int VERSION = 1;
  }

  /** Returns whether {@code directory} contains an export. */
  public boolean exists() {
    return Files.isRegularFile(getAppsFile());
  }

  public Path getAppsFile() {
    return directory.resolve(APPS);
  }

  public boolean hasQueues() {
    return Files.isRegularFile(directory.resolve(YarnConfiguration.CS_CONFIGURATION_FILE));
  }

  /** Returns a cluster with the count and mean size of the nodes that were running, if saved. */
  public Optional<ClusterSpec> readClusterSpec() {
    Path file = directory.resolve(NODES);
    if (!Files.exists(file)) {
      return Optional.empty();
    }
    var memoryMb = new DoubleSummaryStatistics();
    var vcores = new DoubleSummaryStatistics();
    JsonObjects.forEach(
        file,
        2,
        (location, object) -> {
          var node = Fields.of(location, object);
          memoryMb.accept(
              node.getNonNegative("usedMemoryMB") + node.getNonNegative("availMemoryMB"));
          // Negative where the scheduler ignores vcores.
          vcores.accept(
              object.path("usedVirtualCores").asDouble()
                  + object.path("availableVirtualCores").asDouble());
        });
    if (memoryMb.getCount() == 0) {
      throw new InputException(file + ": no node is running");
    }
    return Optional.of(
        ClusterSpec.of((int) memoryMb.getCount(), (int) Math.round(memoryMb.getAverage()))
            .withVcores((int) Math.max(0, Math.round(vcores.getAverage()))));
  }

  /** Returns notices about the settings that could not be read from the ResourceManager. */
  public List<String> readNotices() {
    Path file = directory.resolve(MANIFEST);
    if (!Files.exists(file)) {
      return List.of();
    }
    try {
      JsonNode manifest = JSON.readTree(file.toFile());
      if (manifest.path("version").asInt() != Manifest.VERSION) {
        throw new InputException(file + ": not a manifest of version " + Manifest.VERSION);
      }
      return requireNonNullElse(JSON.treeToValue(manifest, Manifest.class).notices(), List.of());
    } catch (IOException exception) {
      throw new InputException(file + ": cannot be read: " + exception.getMessage(), exception);
    }
  }

  /** Writes no file unless all required requests succeed. */
  public void download(RmWebServices rm) {
    try {
      rejectRouter(rm.get(CLUSTER + "info", Map.of()));
      JsonNode scheduler = rm.get(CLUSTER + "scheduler", Map.of());
      rejectRouter(scheduler);
      JsonNode apps =
          rm.get(
              CLUSTER + "apps",
              Map.of("states", "RUNNING,FINISHED,FAILED,KILLED", "deSelects", "resourceRequests"));
      JsonNode nodes = rm.get(CLUSTER + "nodes", Map.of("states", "RUNNING"));
      LiveSettings settings = LiveSettings.read(rm, scheduler.at("/scheduler/schedulerInfo"));
      var conf = new Configuration(/* loadDefaults= */ false);
      settings.values().forEach(conf::set);
      Files.createDirectories(directory);
      ObjectWriter writer = JSON.writerWithDefaultPrettyPrinter();
      writer.writeValue(getAppsFile().toFile(), apps);
      writer.writeValue(directory.resolve(NODES).toFile(), nodes);
      writer.writeValue(
          directory.resolve(MANIFEST).toFile(), new Manifest(Manifest.VERSION, settings.notices()));
      if (settings.fairAllocationFile().isPresent()) {
        Files.copy(
            settings.fairAllocationFile().get(), directory.resolve(FairAllocationReader.FILE_NAME));
      }
      try (var out =
          Files.newBufferedWriter(directory.resolve(YarnConfiguration.CS_CONFIGURATION_FILE))) {
        conf.writeXml(out);
      }
    } catch (IOException e) {
      throw new InputException("--rm: " + e.getMessage(), e);
    }
  }

  private static void rejectRouter(JsonNode response) {
    if (response.findValue("subCluster") != null) {
      throw new InputException(
          "--rm: this is a Federation Router, and each of its sub-clusters has its own scheduler;"
              + " give the address of one sub-cluster's ResourceManager");
    }
  }
}
