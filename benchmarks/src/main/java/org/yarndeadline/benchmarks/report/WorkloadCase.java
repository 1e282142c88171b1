package org.yarndeadline.benchmarks.report;

import java.io.Serializable;
import java.util.Locale;
import java.util.Objects;
import java.util.TreeMap;
import org.yarndeadline.benchmarks.workload.Variant;
import org.yarndeadline.benchmarks.workload.Workload;

/**
 * Identifies one workload. Runs are comparable only if their cases are equal.
 *
 * @param fingerprint a digest of the jobs, cluster and queues
 */
public record WorkloadCase(
    String trace,
    long seed,
    String scenario,
    String variant,
    int loadPercent,
    int jobs,
    String fingerprint)
    implements Serializable {

  public static WorkloadCase of(String trace, String scenario, Workload workload) {
    String content =
        workload.cluster().formatDigestInput()
            + Objects.toString(workload.autoscaling(), "")
            + " "
            + new TreeMap<>(workload.queues().settings())
            + workload.jobs().stream()
                .map(job ->
                    String.format(
                        Locale.ROOT,
                        "%s %s %s %s %s %.2f %.1f",
                        job.name(),
                        job.user(),
                        job.queue(),
                        job.buildTags(),
                        job.allowedSeconds(),
                        job.submitSeconds(),
                        job.gigabyteSeconds()))
                .toList();
    return new WorkloadCase(
        trace,
        workload.seed(),
        scenario,
        workload.variant().toString(),
        (int) Math.round(100 * workload.computeLoad()),
        workload.jobs().size(),
        Integer.toHexString(content.hashCode()));
  }

  /** Returns a short label with the scenario, variant and seed. */
  public String formatLabel() {
    return formatScenario() + ", seed " + seed;
  }

  /** Returns the scenario, and the variant unless it is the base. */
  String formatScenario() {
    return scenario + (variant.equals(Variant.BASE.toString()) ? "" : ", " + variant);
  }

  /** The scenario as a heading, which all its seeds share. */
  public String formatTitle() {
    String description =
        switch (scenario) {
          case "spark" -> "Mostly Spark";
          case "production" -> "A production mix";
          case "elastic" -> "Mostly Spark, with an autoscaler";
          case "nightly" -> "Nightly pipelines";
          case "recorded" -> "The jobs of " + trace;
          default ->
              (trace.equals("the generator") ? "MapReduce at " : "At ")
                  + scenario.replaceFirst(".*-", "")
                  + "% load";
        };
    return description + " (" + formatScenario() + ")";
  }
}
