package org.yarndeadline.cli;

import java.net.URL;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.LocalConfigurationProvider;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.RMContextImpl;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;
import org.jspecify.annotations.Nullable;

/**
 * Initializes CapacityScheduler's queues as at start-up, without starting a server, thread or
 * store.
 */
final class SchedulerDryRun {
  private SchedulerDryRun() {}

  /**
   * Returns an initialized scheduler that is never started.
   *
   * @param siteConf all settings of the configuration directory, including capacity-scheduler.xml
   */
  static CapacityScheduler createScheduler(Configuration siteConf) throws CommandException {
    try {
      return initializeScheduler(siteConf);
    } catch (RuntimeException exception) {
      Map<String, String> settings = new HashMap<>();
      siteConf
          .getPropsWithPrefix(CapacitySchedulerConfiguration.PREFIX)
          .forEach(
              (key, value) -> settings.put(CapacitySchedulerConfiguration.PREFIX + key, value));
      throw new CommandException(
          ExitCodes.INVALID_INPUT,
          InvalidKeyFinder.explainError(
              CommandException.getRootCauseMessage(exception),
              settings,
              key -> findErrorWithoutKey(key, siteConf)));
    }
  }

  private static Optional<String> findErrorWithoutKey(String key, Configuration siteConf) {
    // A copied Configuration would reload its resources, which would restore the key.
    Configuration conf = new Configuration(/* loadDefaults= */ false);
    siteConf.forEach(setting -> {
      if (!setting.getKey().equals(key)) {
        conf.set(setting.getKey(), setting.getValue());
      }
    });
    try {
      initializeScheduler(conf);
      return Optional.empty();
    } catch (RuntimeException exception) {
      return Optional.of(CommandException.getRootCauseMessage(exception));
    }
  }

  private static CapacityScheduler initializeScheduler(Configuration siteConf) {
    Configuration conf = new Configuration(siteConf);
    // Hide the class path's capacity-scheduler.xml, which may be the live one: CapacityScheduler
    // would load it over the file being checked.
    conf.setClassLoader(
        new ClassLoader(siteConf.getClassLoader()) {
          @Override
          public @Nullable URL getResource(String name) {
            return name.equals(YarnConfiguration.CS_CONFIGURATION_FILE)
                ? null
                : super.getResource(name);
          }
        });
    conf.set(
        YarnConfiguration.SCHEDULER_CONFIGURATION_STORE_CLASS,
        YarnConfiguration.FILE_CONFIGURATION_STORE);
    conf.setBoolean(YarnConfiguration.RM_SCHEDULER_ENABLE_MONITORS, false);
    ResourceUtils.resetResourceTypes(conf);
    RMNodeLabelsManager labels = new RMNodeLabelsManager();
    labels.init(conf);
    RMContextImpl context = new RMContextImpl();
    context.setYarnConfiguration(conf);
    context.setNodeLabelManager(labels);
    context.setConfigurationProvider(new LocalConfigurationProvider());
    CapacityScheduler scheduler = new CapacityScheduler();
    context.setScheduler(scheduler);
    scheduler.setRMContext(context);
    scheduler.setConf(conf);
    scheduler.init(conf);
    return scheduler;
  }
}
