package org.yarndeadline.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.cli.Findings.Finding;
import org.yarndeadline.cli.Findings.Level;
import org.yarndeadline.forecast.TextFormat;
import org.yarndeadline.yarn.compat.HadoopVersion;
import org.yarndeadline.yarn.compat.SettingsLoader;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "check",
    description = {
      "Checks a configuration folder and the native library before a restart.",
      "Says what will change, and what will hold urgent jobs back. Run it on the ResourceManager's machine, as its user. It contacts only the file system of history.path."
    })
final class CheckCommand implements Callable<Integer> {
  @Mixin private final OutputPrinter output = new OutputPrinter();

  @Parameters(
      arity = "0..1",
      paramLabel = "FOLDER",
      defaultValue = SiteFiles.DEFAULT_CONFIG_DIRECTORY,
      description =
          "Holds yarn-site.xml and capacity-scheduler.xml. Default: $$YARN_CONF_DIR or $$HADOOP_CONF_DIR.")
  private @Nullable Path configDirectory;

  @Option(names = "--strict", description = "Exit with 5 if there is a warning.")
  private boolean strict;

  private final Findings findings = new Findings();

  @Override
  public Integer call() throws CommandException {
    if (configDirectory == null) {
      throw new CommandException(
          ExitCodes.INVALID_INPUT, "Name the configuration folder, or set HADOOP_CONF_DIR.");
    }
    try {
      checkConfiguration(configDirectory);
    } catch (CommandException | RuntimeException exception) {
      findings.add(
          Level.ERROR,
          "configuration",
          CommandException.getRootCauseMessage(exception).replaceAll("\\s+", " "));
    }
    ObjectNode json =
        JsonNodeFactory.instance.objectNode().put("valid", !findings.hasLevel(Level.ERROR));
    ArrayNode findingsJson = json.putArray("findings");
    List<List<String>> rows = new ArrayList<>();
    for (Finding finding : findings.sortBySeverity()) {
      findingsJson
          .addObject()
          .put("level", TextFormat.toCode(finding.level()))
          .put("topic", finding.topic())
          .put("text", finding.text());
      rows.add(List.of(finding.level().name(), finding.topic() + ": " + finding.text()));
    }
    output.print(json, () -> rows);
    if (findings.hasLevel(Level.ERROR)) {
      return ExitCodes.INVALID_INPUT;
    }
    return strict && findings.hasLevel(Level.WARNING)
        ? ExitCodes.STRICT_CHECK_FAILED
        : ExitCodes.SUCCESS;
  }

  private void checkConfiguration(Path directory) throws CommandException {
    HadoopVersion.checkSupported();
    Configuration conf = SiteFiles.readConfiguration(directory);
    ClusterChecks clusterChecks = new ClusterChecks(conf, findings);
    clusterChecks.checkScheduler();
    SiteFiles.addResource(conf, directory.resolve(YarnConfiguration.CS_CONFIGURATION_FILE));
    CapacityScheduler scheduler = SchedulerDryRun.createScheduler(conf);
    SettingsLoader loader = new SettingsLoader();
    loader.loadDuring(() -> loader.onConfigurationRead(scheduler.getConfiguration()));
    new QueueChecks(scheduler.getRootQueue(), loader.getLatestSettings(), findings).runChecks();
    new RuleChecks(scheduler.getRootQueue(), loader.getLatestSettings().getRules(), findings)
        .runChecks();
    new HistoryCheck(conf, findings).runChecks(loader.getLatestSettings());
    if (loader.getLatestSettings().isWatchMode()) {
      findings.add(
          Level.OK, "mode", "The mode is watch, so CapacityScheduler will make every decision.");
    } else {
      clusterChecks.checkPlacement();
    }
    if (loader.getLatestSettings().getSchedulerSettings().flowSolver()) {
      clusterChecks.checkSolver();
    }
  }
}
