package org.yarndeadline.yarn.compat;

import org.apache.hadoop.yarn.util.YarnVersionInfo;

/**
 * Aborts startup on a Hadoop version whose scheduler internals are not supported. Runs before any
 * class that depends on those internals is linked.
 */
public final class HadoopVersion {
  private HadoopVersion() {}

  public static void checkSupported() {
    checkSupported(YarnVersionInfo.getVersion());
  }

  /**
   * Throws unless {@code version} is 3.4 or 3.5. A vendor suffix, as in 3.4.1-amzn-0, is ignored.
   */
  public static void checkSupported(String version) {
    if (!version.strip().matches("3\\.[45](\\D.*)?")) {
      throw createUnsupportedException(version, "that release is unknown to it");
    }
  }

  /** Creates the exception for a build of a supported release whose internals are incompatible. */
  public static IllegalStateException createUnsupportedException(String cause) {
    return createUnsupportedException(YarnVersionInfo.getVersion(), cause);
  }

  private static IllegalStateException createUnsupportedException(String version, String cause) {
    return new IllegalStateException(
        "DeadlineScheduler supports Hadoop 3.4 and 3.5, and cannot run on Hadoop "
            + version
            + ": "
            + cause
            + ". Set yarn.resourcemanager.scheduler.class back to CapacityScheduler.");
  }
}
