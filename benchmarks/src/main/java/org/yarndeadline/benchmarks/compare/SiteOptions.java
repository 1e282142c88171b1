package org.yarndeadline.benchmarks.compare;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.benchmarks.InputException;
import org.yarndeadline.benchmarks.trace.ClusterExport;
import org.yarndeadline.benchmarks.trace.Format;
import org.yarndeadline.cli.RmWebServices;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that describe the operator's own site: its jobs, queues and nodes. */
final class SiteOptions {
  /** A larger value indicates a typo. */
  private static final int MAX_SCALE = 1000;

  @Option(
      names = "--rm",
      paramLabel = "URL",
      description = "Take the jobs, the nodes and the queues from this ResourceManager.")
  private @Nullable String rm;

  @Option(
      names = "--save",
      paramLabel = "FOLDER",
      description = "Keep what --rm takes, to be run again with --workload FOLDER.")
  private @Nullable Path saveDirectory;

  @Option(
      names = "--conf",
      paramLabel = "FOLDER",
      defaultValue = RmWebServices.DEFAULT_CONFIG_DIRECTORY,
      description =
          "Hadoop's configuration, for --rm's Kerberos and HTTPS, and for settings that it does not serve. Default: $$HADOOP_CONF_DIR.")
  private @Nullable Path confDirectory;

  @Option(
      names = "--workload",
      paramLabel = "FILE",
      description =
          "A trace, a saved export, a record of outcomes or Spark event logs. Repeat it, or add it to --rm, to join the last three by application ID. Default: generated jobs.")
  private List<Path> workloadPaths = List.of();

  @Option(
      names = "--format",
      paramLabel = "NAME",
      description = Format.NAMES + ". Default: by the file.")
  private @Nullable Format format;

  @Option(
      names = "--scale",
      paramLabel = "FACTOR",
      description = "Multiplies SWIM's bytes (default 0.3) or SWF's times (default 0.01).")
  private @Nullable Double scale;

  @Option(
      names = "--queues",
      paramLabel = "FILE",
      description =
          "Your capacity-scheduler.xml or fair-scheduler.xml, or its folder. The files beside it count too. Default: those that the jobs name.")
  private @Nullable Path queuesPath;

  @Mixin private final NodeOptions nodeOptions = new NodeOptions();

  /** Returns the input files given by the user. */
  List<Path> getInputFiles() {
    return Stream.concat(workloadPaths.stream(), Stream.ofNullable(queuesPath)).toList();
  }

  boolean hasJobs() {
    return !workloadPaths.isEmpty() || rm != null;
  }

  NodeOptions getNodeOptions() {
    return nodeOptions;
  }

  /** Reads the site, after downloading its export if {@code --rm} is set. */
  Site loadSite() throws IOException {
    requireRange("--scale", requireNonNullElse(scale, 1.0), 0, MAX_SCALE);
    if (workloadPaths.isEmpty() && (format != null || scale != null)) {
      throw new InputException("--format and --scale need --workload");
    }
    if (rm == null) {
      if (saveDirectory != null) {
        throw new InputException("--save needs --rm");
      }
      return readSite(workloadPaths);
    }
    if (saveDirectory != null
        && Files.exists(saveDirectory.resolve(YarnConfiguration.CS_CONFIGURATION_FILE))) {
      throw new InputException(
          saveDirectory
              + " already contains a capacity-scheduler.xml; give --save another directory");
    }
    Path directory =
        saveDirectory == null ? Files.createTempDirectory("yarn-deadline-") : saveDirectory;
    try {
      new ClusterExport(directory).download(new RmWebServices(confDirectory, rm));
      return readSite(Stream.concat(Stream.of(directory), workloadPaths.stream()).toList());
    } finally {
      if (saveDirectory == null) {
        FileUtils.deleteDirectory(directory.toFile());
      }
    }
  }

  private Site readSite(List<Path> paths) {
    return new SiteReader(paths, format, nodeOptions).read(scale, queuesPath, rm);
  }

  static void requireRange(String option, double value, long min, long max) {
    if (!(value >= min && value <= max)) {
      throw new InputException(option + " must be from " + min + " to " + max);
    }
  }
}
