package org.yarndeadline.benchmarks.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.yarn.api.ApplicationConstants.Environment;

/** Finds and kills the processes that one cluster's NodeManagers started. */
final class ContainerProcesses {
  private ContainerProcesses() {}

  /**
   * Containers have their own process groups and can outlive their parents, so they are identified
   * by {@code clusterDirectory} in their environment. The shells that launch them are identified by
   * their script path.
   */
  static List<ProcessHandle> findProcesses(Path clusterDirectory) {
    String pathPrefix = clusterDirectory + "/";
    List<ProcessHandle> descendants = ProcessHandle.current().descendants().toList();
    return ProcessHandle.allProcesses()
        .filter(process ->
            readProcFile(process, "environ")
                    .contains(Environment.LOCAL_DIRS.name() + "=" + pathPrefix)
                || (descendants.contains(process)
                    && readProcFile(process, "cmdline").contains(pathPrefix)))
        .toList();
  }

  /** Returns when no process remains. Loops because a process may fork while it is being killed. */
  static void killAll(Path clusterDirectory) {
    for (var remaining = findProcesses(clusterDirectory);
        !remaining.isEmpty();
        remaining = findProcesses(clusterDirectory)) {
      remaining.forEach(ProcessHandle::destroyForcibly);
    }
  }

  private static String readProcFile(ProcessHandle process, String file) {
    try {
      return new String(Files.readAllBytes(Path.of("/proc/" + process.pid(), file)), UTF_8);
    } catch (IOException exitedOrInaccessible) {
      return "";
    }
  }
}
