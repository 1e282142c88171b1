package org.yarndeadline.forecast;

import java.util.Iterator;
import org.yarndeadline.model.Locality;
import org.yarndeadline.model.TaskGroup;

/**
 * Tasks that name only hosts with no NodeManager, such as IP addresses or object storage's {@code
 * localhost}. They do not wait for those hosts, so nothing else would show the mismatch.
 *
 * @param tasks how many such tasks have been given a container
 * @param example the last such host
 */
public record UnknownHosts(long tasks, String example) {
  public static final UnknownHosts NONE = new UnknownHosts(0, "");

  /** A replica set and its racks come within this many names. */
  private static final int MAX_NAMES = 16;

  /** The longest name that DNS allows. An AM can send any text. */
  private static final int MAX_NAME_LENGTH = 253;

  /**
   * Returns this count plus one allocated task if {@code group} names only unknown hosts, otherwise
   * this instance.
   */
  public UnknownHosts addTask(TaskGroup group) {
    if (group.best() != Locality.NODE) {
      Iterator<String> resourceNames = group.location().places().iterator();
      for (int nameCount = 0; nameCount < MAX_NAMES && resourceNames.hasNext(); nameCount++) {
        String resourceName = resourceNames.next();
        if (!resourceName.equals("*")
            && !resourceName.startsWith("/")
            && group.location().tasksAt(resourceName) > 0) {
          return new UnknownHosts(
              tasks + 1,
              resourceName.substring(0, Math.min(MAX_NAME_LENGTH, resourceName.length())));
        }
      }
    }
    return this;
  }
}
