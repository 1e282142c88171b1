package org.yarndeadline.settings;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Rejects a per-queue setting for a queue that is not declared and cannot be created dynamically.
 */
public final class QueuePathValidator {
  /** If any of these is enabled, a queue can have children that no file declares. */
  private static final List<String> AUTO_CREATION_KEYS =
      List.of("auto-create-child-queue.enabled", "auto-queue-creation-v2.enabled", "reservable");

  private final Function<String, @Nullable String> capacitySettings;

  private QueuePathValidator(Function<String, @Nullable String> capacitySettings) {
    this.capacitySettings = capacitySettings;
  }

  /**
   * Validates every queue path in {@code settings}.
   *
   * @param capacitySettings CapacityScheduler's settings, by key without the prefix
   * @throws IllegalArgumentException naming the key and the existing queues
   */
  public static void validatePaths(
      SettingValues settings, Function<String, @Nullable String> capacitySettings) {
    settings.getQueuePathsByKey().forEach(new QueuePathValidator(capacitySettings)::validatePath);
  }

  private void validatePath(String key, String path) {
    String[] names = path.split("\\.", -1);
    String parent = names[0];
    for (int depth = 1; depth < names.length; depth++) {
      List<String> children = getChildNames(parent);
      if (!children.contains(names[depth])) {
        if (createsChildren(parent)) {
          return;
        }
        throw new IllegalArgumentException(
            "The setting %s%s names the queue %s, which does not exist. The queues in %s are: %s."
                .formatted(
                    SettingKeys.PREFIX,
                    key,
                    path,
                    parent,
                    children.isEmpty() ? "none" : String.join(", ", children)));
      }
      parent += "." + names[depth];
    }
  }

  private List<String> getChildNames(String path) {
    return Arrays.stream(getSetting(path, "queues").split(","))
        .map(String::strip)
        .filter(name -> !name.isEmpty())
        .toList();
  }

  private boolean createsChildren(String path) {
    return AUTO_CREATION_KEYS.stream()
        .anyMatch(name -> Boolean.parseBoolean(getSetting(path, name)));
  }

  private String getSetting(String path, String name) {
    return Objects.requireNonNullElse(capacitySettings.apply(path + "." + name), "").strip();
  }
}
