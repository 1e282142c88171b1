package org.yarndeadline.yarn.compat;

import java.util.Map;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.settings.QueuePathValidator;
import org.yarndeadline.settings.SettingKeys;
import org.yarndeadline.settings.SettingValues;

/**
 * Reads this scheduler's settings from the configuration that CapacityScheduler is loading.
 * CapacityScheduler calls {@code getConfiguration} before it builds or refreshes queues, so an
 * exception for an invalid setting thrown there aborts startup or rolls back the refresh. Other
 * threads may call it concurrently, and must not receive that exception.
 */
public final class SettingsLoader {
  private record LoadedSettings(Configuration source, SettingValues settings) {}

  private volatile @Nullable Thread loadingThread;
  private volatile @Nullable LoadedSettings loaded;
  private volatile @Nullable Configuration startupConfiguration;

  public <E extends Exception> void loadDuring(DelegateCall<E> delegate) throws E {
    loadingThread = Thread.currentThread();
    try {
      delegate.run();
    } finally {
      loadingThread = null;
    }
  }

  /** Parses {@code source} if it is a new configuration and the caller is the loading thread. */
  @SuppressWarnings("ReferenceEquality")
  public void onConfigurationRead(@Nullable Configuration source) {
    LoadedSettings previous = loaded;
    if (Thread.currentThread().equals(loadingThread)
        && source != null
        && (previous == null || previous.source() != source)) {
      SettingValues settings = new SettingValues(readSettings(source));
      QueuePathValidator.validatePaths(
          settings, key -> source.get(CapacitySchedulerConfiguration.PREFIX + key));
      loaded = new LoadedSettings(source, settings);
    }
  }

  /**
   * A refresh and a failover load only yarn-site.xml, so a variable from core-site.xml takes its
   * value from the configuration that the ResourceManager started with.
   */
  private Map<String, String> readSettings(Configuration source) {
    Configuration startup = startupConfiguration;
    if (startup == null) {
      startupConfiguration = source;
      return source.getPropsWithPrefix(SettingKeys.PREFIX);
    }
    Configuration merged = new Configuration(/* loadDefaults= */ false);
    for (Map.Entry<String, String> entry : startup) {
      if (!entry.getKey().startsWith(SettingKeys.PREFIX)) {
        merged.set(entry.getKey(), entry.getValue());
      }
    }
    source.forEach(entry -> merged.set(entry.getKey(), entry.getValue()));
    return merged.getPropsWithPrefix(SettingKeys.PREFIX);
  }

  public SettingValues getLatestSettings() {
    return Objects.requireNonNull(loaded, "no configuration has been loaded").settings();
  }
}
