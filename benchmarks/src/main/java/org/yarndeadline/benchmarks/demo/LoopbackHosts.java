package org.yarndeadline.benchmarks.demo;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.net.NetUtils;
import org.yarndeadline.benchmarks.InputException;

/**
 * Gives one machine three host names, each with its own loopback address, because Hadoop determines
 * locality by host. The JVM resolves them from a private hosts file and never queries DNS.
 */
final class LoopbackHosts {
  static final List<String> NAMES = List.of("h1", "h2", "h3");

  private static final String HOSTS_FILE_PROPERTY = "jdk.net.hosts.file";

  /** The hosts are 127.0.0.11 and up, clear of the addresses that systems use for themselves. */
  private static final int FIRST_ADDRESS = 11;

  private LoopbackHosts() {}

  static void requireLinux() {
    if (!System.getProperty("os.name").equals("Linux")) {
      throw new InputException("this command needs Linux, for its extra loopback addresses");
    }
  }

  /** The JVM reads the property once, so this must come before its first use of the network. */
  static synchronized void install() throws IOException {
    if (System.getProperty(HOSTS_FILE_PROPERTY) != null) {
      return;
    }
    String hostName = Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
    List<String> lines = new ArrayList<>(List.of("127.0.0.1 localhost " + hostName));
    for (int i = 0; i < NAMES.size(); i++) {
      lines.add("127.0.0." + (FIRST_ADDRESS + i) + " " + NAMES.get(i));
    }
    Path file = Files.write(Files.createTempFile("yarn-deadline-", ".hosts"), lines);
    file.toFile().deleteOnExit();
    System.setProperty(HOSTS_FILE_PROPERTY, file.toString());
  }

  /** Undoes MiniDFSCluster's mapping of the names to localhost, which hangs every AM launch. */
  static void restoreAfterHdfsStart() {
    NAMES.forEach(name -> NetUtils.addStaticResolution(name, name));
  }

  /** The option that gives another JVM the same names. */
  static String getJvmOption() {
    return "-D" + HOSTS_FILE_PROPERTY + "=" + System.getProperty(HOSTS_FILE_PROPERTY);
  }
}
