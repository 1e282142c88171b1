package org.yarndeadline.benchmarks.studies;

import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.yarndeadline.benchmarks.sim.JobOutcome;
import org.yarndeadline.benchmarks.suite.SchedulerUnderTest;
import org.yarndeadline.benchmarks.workload.Workload;
import org.yarndeadline.settings.SettingKeys;

/** A row of a study: a scheduler with its settings. */
record SchedulerConfig(String name, SchedulerUnderTest scheduler, Map<String, String> settings) {
  static SchedulerConfig of(SchedulerUnderTest scheduler) {
    return new SchedulerConfig(scheduler.toString(), scheduler, Map.of());
  }

  static SchedulerConfig ofPolicy(String name) {
    return new SchedulerConfig(name, SchedulerUnderTest.DEADLINE, Map.of())
        .withSetting("policy", name);
  }

  static SchedulerConfig ofBaseline(String name, Class<?> policyClass) {
    return ofPolicy(name).withSetting("policy", policyClass.getName());
  }

  /** Returns a copy with the plugin setting {@code setting} set to {@code value}. */
  SchedulerConfig withSetting(String setting, String value) {
    return withOverrides(Map.of(SettingKeys.PREFIX + setting, value));
  }

  SchedulerConfig withOverrides(Map<String, String> overrides) {
    Map<String, String> mergedSettings = new HashMap<>(settings);
    mergedSettings.putAll(overrides);
    return new SchedulerConfig(name, scheduler, mergedSettings);
  }

  List<JobOutcome> runWorkload(Workload workload) throws IOException {
    return scheduler.run(workload, settings);
  }
}
