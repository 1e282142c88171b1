package org.yarndeadline.cli;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CommonConfigurationKeysPublic;
import org.apache.hadoop.net.ScriptBasedMapping;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.yarndeadline.DeadlineScheduler;
import org.yarndeadline.cli.Findings.Level;
import org.yarndeadline.mcf.FlowSolver;
import org.yarndeadline.yarn.compat.ReplacedSettings;

/** The configuration checks that are not specific to one queue. */
record ClusterChecks(Configuration conf, Findings findings) {
  /** Checks the scheduler class and the configuration store. Requires only yarn-site.xml. */
  void checkScheduler() {
    String scheduler = conf.getTrimmed(YarnConfiguration.RM_SCHEDULER, "");
    if (scheduler.equals(DeadlineScheduler.class.getName())) {
      findings.add(Level.OK, "scheduler", "The ResourceManager will run " + scheduler + ".");
    } else {
      findings.add(
          Level.WARNING,
          "scheduler",
          "%s is %s. Set it to %s.%s"
              .formatted(
                  YarnConfiguration.RM_SCHEDULER,
                  scheduler,
                  DeadlineScheduler.class.getName(),
                  scheduler.endsWith("FairScheduler")
                      ? " Fair queues are not read: convert them with 'yarn fs2cs'."
                      : ""));
    }
    String store = conf.getTrimmed(YarnConfiguration.SCHEDULER_CONFIGURATION_STORE_CLASS, "file");
    if (!store.equals(YarnConfiguration.FILE_CONFIGURATION_STORE)) {
      findings.add(
          Level.WARNING,
          "queue-store",
          "The live queues are in the '"
              + store
              + "' store. Only capacity-scheduler.xml is checked. There, switch the mode with: yarn schedulerconf -global yarn.scheduler.deadline.mode=schedule");
    }
  }

  void checkSolver() {
    try {
      new FlowSolver();
      findings.add(Level.OK, "native-library", "OR-Tools loads on this machine.");
    } catch (RuntimeException | LinkageError exception) {
      findings.add(
          Level.ERROR,
          "native-library",
          "OR-Tools does not load here, so placement would be greedy: " + exception.getMessage());
    }
  }

  void checkPlacement() {
    findings.add(
        Level.CHANGE,
        "placement",
        "Tasks will be placed by their data and by the nodes' speed and load.");
    ReplacedSettings.findWarnings(conf)
        .forEach(note -> findings.add(Level.CHANGE, "replaced", note));
    if (conf.get(CommonConfigurationKeysPublic.NET_TOPOLOGY_SCRIPT_FILE_NAME_KEY) == null
        && ScriptBasedMapping.class
            .getName()
            .equals(
                conf.getTrimmed(
                    CommonConfigurationKeysPublic.NET_TOPOLOGY_NODE_SWITCH_MAPPING_IMPL_KEY))) {
      findings.add(Level.OK, "racks", "No topology is set, so all nodes count as one rack.");
    }
  }
}
