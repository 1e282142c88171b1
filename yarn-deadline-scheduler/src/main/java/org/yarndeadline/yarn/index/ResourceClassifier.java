package org.yarndeadline.yarn.index;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.Resource;
import org.yarndeadline.model.BoundedMaps;
import org.yarndeadline.model.DominantResource;
import org.yarndeadline.model.JobSpec;
import org.yarndeadline.model.Role;
import org.yarndeadline.model.RunningTask;

/**
 * Classifies containers by dominant resource before they run, from their request and their
 * profile's measured usage.
 */
final class ResourceClassifier {
  /**
   * Machines have about 2 to 4 GB per core; a request well outside that range is CPU-heavy or
   * memory-heavy.
   */
  private static final long CPU_HEAVY_MB_PER_CORE = 1024;

  private static final long MEMORY_HEAVY_MB_PER_CORE = 4096;

  /** A container that uses most of a core is CPU-bound. */
  private static final double CPU_HEAVY_CORES = 0.7;

  /**
   * Averages about the last four samples, because other containers on the node add noise to each.
   */
  private static final double SMOOTHING = 0.25;

  /** About 200 KB; the least recently updated profile is evicted first. */
  private static final int MAX_PROFILES = 2_000;

  private record Key(String user, String profile) {
    Key(JobSpec job) {
      this(job.user(), job.profile());
    }
  }

  private final Map<Key, Double> coresByProfile = new LinkedHashMap<>();

  /** One vcore is the default request, so it does not indicate CPU usage. */
  DominantResource classify(JobSpec job, Role role, Resource size) {
    if (role == Role.MASTER) {
      return DominantResource.NEITHER;
    }
    int vcores = Math.max(1, size.getVirtualCores());
    if (size.getMemorySize() / vcores > MEMORY_HEAVY_MB_PER_CORE) {
      return DominantResource.MEMORY;
    }
    Double measuredCores = coresByProfile.get(new Key(job));
    boolean cpuBound =
        measuredCores == null
            ? vcores > 1 && size.getMemorySize() / vcores <= CPU_HEAVY_MB_PER_CORE
            : measuredCores >= CPU_HEAVY_CORES;
    return cpuBound ? DominantResource.CPU : DominantResource.NEITHER;
  }

  /**
   * A node reports only the total over its containers, so the sample is attributed to the job that
   * has the majority of them.
   */
  void recordUtilization(NodeEntry node, JobIndex jobs) {
    double cores = node.load.getCoresPerContainer();
    if (Double.isNaN(cores)) {
      return;
    }
    Map<String, Integer> workerCountsByJob = new HashMap<>();
    for (RunningTask task : node.tasks.values()) {
      workerCountsByJob.merge(task.jobId(), task.role() == Role.WORKER ? 1 : 0, Integer::sum);
    }
    workerCountsByJob.forEach((jobId, count) -> {
      JobEntry job = jobs.get(jobId);
      if (job != null && 2 * count > node.tasks.size()) {
        updateMeanCores(new Key(job.getSpec()), cores);
      }
    });
  }

  private void updateMeanCores(Key key, double cores) {
    Double previous = coresByProfile.remove(key);
    coresByProfile.put(key, previous == null ? cores : previous + SMOOTHING * (cores - previous));
    BoundedMaps.evictEldest(MAX_PROFILES, coresByProfile);
  }
}
