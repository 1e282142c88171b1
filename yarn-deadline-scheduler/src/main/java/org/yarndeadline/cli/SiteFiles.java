package org.yarndeadline.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** Reads Hadoop's configuration from one directory, ignoring site files on the class path. */
final class SiteFiles {
  /** The default value for an option: the directory that Hadoop's own scripts use. */
  static final String DEFAULT_CONFIG_DIRECTORY = "${env:YARN_CONF_DIR:-${env:HADOOP_CONF_DIR}}";

  private SiteFiles() {}

  static Configuration readConfiguration(Path directory) throws CommandException {
    Configuration conf = new Configuration(/* loadDefaults= */ false);
    conf.addResource("core-default.xml");
    conf.addResource("yarn-default.xml");
    for (String optionalFile :
        List.of(
            YarnConfiguration.CORE_SITE_CONFIGURATION_FILE,
            YarnConfiguration.RESOURCE_TYPES_CONFIGURATION_FILE)) {
      if (Files.exists(directory.resolve(optionalFile))) {
        addResource(conf, directory.resolve(optionalFile));
      }
    }
    addResource(conf, directory.resolve(YarnConfiguration.YARN_SITE_CONFIGURATION_FILE));
    return conf;
  }

  static void addResource(Configuration conf, Path file) throws CommandException {
    if (!Files.isRegularFile(file)) {
      throw new CommandException(ExitCodes.INVALID_INPUT, "There is no file " + file + ".");
    }
    try {
      conf.addResource(file.toUri().toURL());
      // Force the file to be parsed: Hadoop loads resources lazily.
      conf.get(YarnConfiguration.RM_SCHEDULER);
    } catch (IOException | RuntimeException exception) {
      throw new CommandException(
          ExitCodes.INVALID_INPUT,
          "Cannot read " + file + ": " + CommandException.getRootCauseMessage(exception));
    }
  }
}
