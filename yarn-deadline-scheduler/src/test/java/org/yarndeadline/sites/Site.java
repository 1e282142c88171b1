package org.yarndeadline.sites;

import java.util.List;
import java.util.Optional;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceInformation;

/**
 * A cluster with its queues, jobs and node resizes. Times are in seconds from the start of the run.
 *
 * @param settings in the format that {@code TestCluster} accepts
 */
record Site(
    long seed,
    List<String> settings,
    boolean labelIsExclusive,
    List<NodeSpec> nodes,
    List<Resize> resizes,
    List<JobSpec> jobs) {
  static final String LABEL = "x";
  static final int UNBOUNDED_SECONDS = 1_000_000;

  record Size(int gb, int vcores, int gpus) {
    Resource toResource() {
      Resource resource = Resource.newInstance(gb * 1024L, vcores);
      if (gpus > 0) {
        resource.setResourceValue(ResourceInformation.GPU_URI, gpus);
      }
      return resource;
    }

    @Override
    public String toString() {
      return gb + "g/" + vcores + "c" + (gpus > 0 ? "/" + gpus + "gpu" : "");
    }
  }

  record NodeSpec(String host, String label, Size size) {}

  record Resize(int timeSeconds, String host, Size size) {}

  enum Kind {
    /** Each container runs one task. */
    TASKS,
    /** Containers run until their total container-seconds reach those of the stage. */
    EXECUTORS,
    /** No work starts until all containers are allocated. */
    GANG,
    /** The AM does the work, for the duration of the job's single stage. */
    AM_ONLY,
    /** Each task fails, and is retried. */
    FAILING_TASKS,
    FAILING_AM,
    /** Spark executors run one stage and are released; the AM then stays idle. */
    SESSION
  }

  /** A set of containers that is requested when the previous stage has ended. */
  record Stage(int containerCount, Size size, int seconds) {
    @Override
    public String toString() {
      return containerCount + " x " + size + " x " + seconds + "s";
    }
  }

  /**
   * The specification of one job.
   *
   * @param gangSize the value of the gang tag, or 1
   * @param dataHost the preferred host of the first stage
   */
  record JobSpec(
      int submitSeconds,
      Kind kind,
      String name,
      String user,
      String queue,
      String label,
      List<String> tags,
      int gangSize,
      int amGb,
      List<Stage> stages,
      Optional<String> dataHost,
      List<String> blacklist) {
    boolean hasDeadline() {
      return tags.stream().anyMatch(tag -> tag.startsWith("deadline="));
    }

    boolean isNonTerminating() {
      return stages.getFirst().seconds() == UNBOUNDED_SECONDS;
    }

    @Override
    public String toString() {
      return "at %d s %s of %s in %s[%s], AM %dg, %s %s%s%s"
          .formatted(
              submitSeconds,
              kind,
              user,
              queue,
              label,
              amGb,
              stages,
              tags,
              dataHost.map(host -> " data on " + host).orElse(""),
              blacklist.isEmpty() ? "" : " never on " + blacklist);
    }
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder("  " + String.join(" ", settings) + "\n");
    text.append("  " + nodes + (labelIsExclusive ? "" : ", label not exclusive") + "\n");
    text.append("  " + resizes + "\n");
    for (int jobIndex = 0; jobIndex < jobs.size(); jobIndex++) {
      text.append("  job " + (jobIndex + 1) + ": " + jobs.get(jobIndex) + "\n");
    }
    return text.toString();
  }
}
