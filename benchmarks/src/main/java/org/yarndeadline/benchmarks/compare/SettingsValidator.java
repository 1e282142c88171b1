package org.yarndeadline.benchmarks.compare;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.yarndeadline.benchmarks.InputException;
import org.yarndeadline.benchmarks.ResourceManagerFactory;
import org.yarndeadline.benchmarks.suite.SchedulerUnderTest;
import org.yarndeadline.benchmarks.workload.QueuePlan;
import org.yarndeadline.benchmarks.workload.SparkDefaults;
import org.yarndeadline.benchmarks.workload.Workload;
import org.yarndeadline.settings.SettingKeys;

/** Validates the {@code --set} settings before any simulation starts. */
final class SettingsValidator {
  /** Keys with these prefixes contain queue and resource names, so they cannot be enumerated. */
  private static final List<String> DYNAMIC_KEY_PREFIXES =
      List.of(
          QueuePlan.PREFIX,
          SettingKeys.PREFIX,
          "yarn.scheduler.fair.",
          "yarn.resource",
          "yarn.cluster.",
          SparkDefaults.PREFIX);

  private SettingsValidator() {}

  static void validateOverrides(
      Map<String, String> settings, List<SchedulerUnderTest> schedulers, Workload workload)
      throws IOException {
    if (settings.isEmpty()) {
      return;
    }
    SparkDefaults.parse(settings);
    var defaults = new YarnConfiguration();
    settings.forEach((key, value) -> {
      if (DYNAMIC_KEY_PREFIXES.stream().noneMatch(key::startsWith) && defaults.get(key) == null) {
        throw new InputException(
            "--set "
                + key
                + ": no such setting. Give the whole key, as in "
                + SettingKeys.PREFIX
                + "preemption=true");
      }
    });
    if (Boolean.parseBoolean(settings.get(SchedulerUnderTest.ASYNC_SCHEDULING_KEY))) {
      throw new InputException(
          "--set "
              + SchedulerUnderTest.ASYNC_SCHEDULING_KEY
              + ": asynchronous scheduling cannot be simulated");
    }
    for (SchedulerUnderTest scheduler : schedulers) {
      scheduler.runWithSettings(
          workload.queues(),
          workload.cluster().nodeMemoryMb(),
          settings,
          mergedSettings -> {
            ResourceManagerFactory.startOrExplain(mergedSettings).close();
            return QueuePlan.parsePluginSettings(mergedSettings);
          });
    }
  }
}
