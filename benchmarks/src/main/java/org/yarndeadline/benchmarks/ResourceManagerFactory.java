package org.yarndeadline.benchmarks;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttempt;
import org.apache.hadoop.yarn.util.Clock;
import org.yarndeadline.cli.InvalidKeyFinder;
import org.yarndeadline.settings.SettingKeys;
import org.yarndeadline.testkit.rm.VirtualResourceManager;

/** Starts a {@link VirtualResourceManager} with a user's settings. */
public final class ResourceManagerFactory {
  private ResourceManagerFactory() {}

  /**
   * Starts the scheduler configured in {@code settings}.
   *
   * @param onLaunch called for each attempt whose AM container has been allocated
   */
  public static VirtualResourceManager start(
      Map<String, String> settings, Clock clock, Consumer<RMAppAttempt> onLaunch) {
    Map<String, String> effectiveSettings = new HashMap<>(settings);
    // Overrides the site configuration, so that a simulation never accesses a real history file.
    effectiveSettings.put(SettingKeys.PREFIX + "history.path", "none");
    if (settings.keySet().stream()
        .anyMatch(key -> key.matches(".*\\.root\\..*maximum-allocation.*"))) {
      // A queue's maximum allocation may not exceed the cluster's; the node size is a sufficient
      // limit.
      effectiveSettings.put(
          YarnConfiguration.RM_SCHEDULER_MAXIMUM_ALLOCATION_MB,
          String.valueOf(Integer.MAX_VALUE / 2));
      effectiveSettings.put(
          YarnConfiguration.RM_SCHEDULER_MAXIMUM_ALLOCATION_VCORES,
          String.valueOf(Short.MAX_VALUE));
    }
    try {
      return new VirtualResourceManager(effectiveSettings, clock, onLaunch);
    } catch (RuntimeException exception) {
      throw new InputException(
          "the scheduler would not start: " + ExceptionUtils.getRootCauseMessage(exception),
          exception);
    }
  }

  /**
   * Starts a ResourceManager that runs no jobs. On failure, the exception message names the invalid
   * setting.
   */
  public static VirtualResourceManager startOrExplain(Map<String, String> settings) {
    try {
      return start(settings, () -> 0, _ -> {});
    } catch (InputException failure) {
      Map<String, String> candidateSettings = new HashMap<>(settings);
      candidateSettings.remove(YarnConfiguration.RM_SCHEDULER);
      throw new InputException(
          InvalidKeyFinder.explainError(
              String.valueOf(failure.getMessage()),
              candidateSettings,
              key -> findStartupErrorWithout(key, settings)),
          failure);
    }
  }

  private static Optional<String> findStartupErrorWithout(
      String key, Map<String, String> settings) {
    Map<String, String> reducedSettings = new HashMap<>(settings);
    reducedSettings.remove(key);
    try {
      start(reducedSettings, () -> 0, _ -> {}).close();
      return Optional.empty();
    } catch (InputException failure) {
      return Optional.of(String.valueOf(failure.getMessage()));
    }
  }
}
