package org.yarndeadline.benchmarks.workload;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;

/** A generated job or pipeline that recurs, with the variation of {@link PublicTraces}. */
final class RecurringWork {
  /** Generates one run's tasks, given the factor on its work. */
  private interface StructureGenerator {
    JobStructure generate(double scale, RandomStream random);
  }

  private record Step(String name, StructureGenerator generator, List<Integer> parents) {}

  // Model assumptions, of which the traces say nothing.
  private static final double FAILURE_PROBABILITY = 0.04;
  private static final double MAPREDUCE_SHARE = 0.15;
  private static final double ITERATIVE_SHARE = 0.15;
  private static final int MAX_GAP_SECONDS = 10;
  private static final double MAX_RUN_SCALE = 3;

  private static final Scenario.DeadlineRange DEADLINE_RANGE =
      new Scenario.DeadlineRange(1.5, 3, Mix.FIXED_DEADLINE_SECONDS);

  private final ClusterSpec cluster;
  private final RandomStream random;
  private final Program owner;
  private final double runSpread;
  private final List<Step> steps = new ArrayList<>();
  private int runCount;

  /** Generates a single job if {@code stepCount} is 1, and otherwise a pipeline. */
  RecurringWork(int stepCount, ClusterSpec cluster, QueuePlan queues, RandomStream random) {
    this.cluster = cluster;
    this.random = random;
    owner = Program.generate(queues, 0, random);
    runSpread = PublicTraces.sampleRunSpread(random);
    Deque<Integer> unreadSteps = new ArrayDeque<>();
    while (steps.size() < stepCount) {
      int parentCount =
          steps.size() == stepCount - 1
              ? unreadSteps.size()
              : Math.min(unreadSteps.size(), PublicTraces.samplePipelineParentCount(random));
      List<Integer> parents = Stream.generate(unreadSteps::removeLast).limit(parentCount).toList();
      double seconds =
          stepCount == 1
              ? random.nextLogUniform(60, 900)
              : Math.clamp(90 * random.nextLogNormal(PublicTraces.PIPELINE_STAGE_SPREAD), 20, 400);
      unreadSteps.add(steps.size());
      steps.add(new Step(random.nextWord(), generateProgram(seconds, queues), parents));
    }
  }

  /**
   * Generates the jobs of the next run. Its deadline allows for its own size if that is above the
   * usual one, so that an idle cluster meets it.
   *
   * @param scored false for a pipeline's warm-up runs
   */
  List<TraceJob> generateRun(double submitSeconds, boolean scored) {
    double scale = Math.clamp(random.nextLogNormal(runSpread), 1 / MAX_RUN_SCALE, MAX_RUN_SCALE);
    List<String> names = new ArrayList<>();
    List<JobStructure> structures = new ArrayList<>();
    List<List<Integer>> parentsByJob = new ArrayList<>();
    List<Integer> jobsByStep = new ArrayList<>();
    for (Step step : steps) {
      List<Integer> parents = step.parents().stream().map(jobsByStep::get).toList();
      JobStructure structure = step.generator().generate(scale, random);
      List<JobStructure> attempts = new ArrayList<>(List.of(structure));
      if (random.nextBoolean(FAILURE_PROBABILITY)) {
        attempts.addFirst(structure.failAt(random.nextDouble(0, 1)));
      }
      // A workflow engine retries a failed stage. A single job stays failed.
      for (JobStructure attempt : steps.size() == 1 ? attempts.subList(0, 1) : attempts) {
        names.add("%s.%s_%d".formatted(owner.name(), step.name(), 20_270_102 + runCount));
        structures.add(attempt);
        parentsByJob.add(parents);
        parents = List.of(structures.size() - 1);
      }
      jobsByStep.add(structures.size() - 1);
    }
    List<JobStructure> usualStructures =
        steps.stream().map(step -> step.generator().generate(1, random)).toList();
    double pathSeconds =
        Math.max(
            computeCriticalPathSeconds(structures, parentsByJob),
            computeCriticalPathSeconds(
                usualStructures, steps.stream().map(Step::parents).toList()));
    double allowedSeconds = Math.ceil(DEADLINE_RANGE.sampleAllowedSeconds(pathSeconds, random));
    List<TraceJob> jobs = new ArrayList<>();
    for (int index = 0; index < structures.size(); index++) {
      double gapSeconds = random.nextDouble(1, MAX_GAP_SECONDS);
      jobs.add(
          new TraceJob(
              Math.floor(submitSeconds),
              structures.get(index),
              names.get(index),
              owner.user(),
              owner.queue(),
              allowedSeconds,
              steps.size() == 1
                  ? null
                  : new PipelineStage(
                      owner.name(), runCount, index, parentsByJob.get(index), gapSeconds, scored)));
    }
    runCount++;
    return jobs;
  }

  private StructureGenerator generateProgram(double seconds, QueuePlan queues) {
    double gigabytes = cluster.getTotalGigabytes() * random.nextLogUniform(1.0 / 30, 1.0 / 6);
    if (random.nextBoolean(MAPREDUCE_SHARE)) {
      return JobTemplate.generate(JobKind.MAPREDUCE, gigabytes, seconds, queues, random)
          ::generateStructure;
    }
    var program = new SparkProgram(gigabytes, random);
    if (random.nextBoolean(ITERATIVE_SHARE)) {
      program.addCachedPasses(seconds, Collections.nCopies(3 + random.nextInt(4), 1.0));
    } else {
      program.addQuery(seconds, 0);
    }
    return program::generateStructure;
  }

  private double computeCriticalPathSeconds(
      List<JobStructure> structures, List<List<Integer>> parentsByJob) {
    List<Double> endSeconds = new ArrayList<>();
    for (JobStructure structure : structures) {
      double startSeconds =
          parentsByJob.get(endSeconds.size()).stream()
              .mapToDouble(parent -> endSeconds.get(parent) + MAX_GAP_SECONDS / 2.0)
              .max()
              .orElse(0);
      endSeconds.add(startSeconds + structure.computeStandaloneSeconds(cluster));
    }
    return endSeconds.getLast();
  }
}
