package org.yarndeadline.benchmarks.workload;

import java.util.ArrayList;
import java.util.List;

/** Pipelines that run at a steady period, among ad-hoc Spark jobs. A night lasts an hour. */
final class NightlyMix {
  private static final int PIPELINES = 24;
  private static final int MIN_STAGES = 2;
  private static final int MAX_STAGES = 6;
  private static final int SMALL_JOBS_PER_NIGHT = 12;
  private static final int LARGE_JOBS_PER_NIGHT = 2;
  private static final int JOBS_PER_NIGHT =
      PIPELINES * (MIN_STAGES + MAX_STAGES) / 2 + SMALL_JOBS_PER_NIGHT + LARGE_JOBS_PER_NIGHT;
  private static final int WARM_UP_NIGHTS = 3;

  /** Five nights are scored. */
  static final int JOBS = (WARM_UP_NIGHTS + 5) * JOBS_PER_NIGHT;

  private static final int NIGHT_SECONDS = 3600;

  /** The work offered over the capacity. Idle executors bring the memory in use to about 90%. */
  private static final double LOAD = 0.82;

  private static final double MAPREDUCE_SHARE = 0.3;

  /** The share of stages that run in parallel with the previous stage. */
  private static final double BRANCH_SHARE = 0.35;

  /** How long a workflow engine takes to submit a job that is ready. */
  private static final int MAX_GAP_SECONDS = 10;

  private static final double IRREGULAR_SHARE = 0.2;
  private static final Scenario.DeadlineRange DEADLINE_RANGE =
      new Scenario.DeadlineRange(1.5, 2.2, Mix.FIXED_DEADLINE_SECONDS);

  private record Step(JobTemplate template, List<Integer> parents) {}

  /**
   * {@code startSeconds} is relative to the start of a night, and {@code allowedSeconds} to the
   * pipeline's start.
   */
  private record Pipeline(
      Program owner, List<Step> steps, int startSeconds, double allowedSeconds) {}

  private enum Anomaly {
    NONE,
    MISSING,
    LATE_START,
    DOUBLED
  }

  private final ClusterSpec cluster;
  private final QueuePlan queues;
  private final Variant variant;
  private final long seed;

  NightlyMix(ClusterSpec cluster, QueuePlan queues, Variant variant, long seed) {
    this.cluster = cluster;
    this.queues = queues;
    this.variant = variant;
    this.seed = seed;
  }

  List<TraceJob> generateJobs(int jobCount) {
    int nights = Math.max(WARM_UP_NIGHTS + 1, jobCount / JOBS_PER_NIGHT);
    List<TraceJob> jobs = new ArrayList<>();
    double regularWork = 0;
    for (int number = 0; number < PIPELINES; number++) {
      Pipeline pipeline = generatePipeline(number);
      for (int night = 0; night < nights; night++) {
        regularWork += Mix.sumGigabyteSeconds(generateRun(pipeline, night, Anomaly.NONE), cluster);
        jobs.addAll(generateRun(pipeline, night, sampleAnomaly(pipeline, night)));
      }
    }
    var adHoc = new AdHocJobs(cluster, queues, seed);
    double spanSeconds = (double) nights * NIGHT_SECONDS;
    List<TraceJob> adHocJobs =
        new ArrayList<>(
            adHoc.generateSmallJobs(nights * SMALL_JOBS_PER_NIGHT, List.of(JobKind.SPARK_DYNAMIC)));
    double remainingWork =
        LOAD * spanSeconds * cluster.getTotalGigabytes()
            - regularWork
            - Mix.sumGigabyteSeconds(adHocJobs, cluster);
    adHocJobs.addAll(adHoc.generateLargeJobs(nights * LARGE_JOBS_PER_NIGHT, remainingWork));
    jobs.addAll(
        Mix.randomizeSubmitTimes(
            adHocJobs, spanSeconds, new RandomStream(seed, "ad-hoc arrivals")));
    return jobs;
  }

  private Pipeline generatePipeline(int number) {
    var random = new RandomStream(seed, "pipeline " + number);
    Program owner = Program.generate(queues, 0, random);
    int stages = MIN_STAGES + number % (MAX_STAGES - MIN_STAGES + 1);
    List<Step> steps = new ArrayList<>();
    List<Integer> parents = List.of();
    List<Integer> level = new ArrayList<>();
    double levelStart = 0;
    double criticalPath = 0;
    for (int stage = 0; stage < stages; stage++) {
      if (stage == stages - 1 || (stage > 0 && !random.nextBoolean(BRANCH_SHARE))) {
        parents = List.copyOf(level);
        level.clear();
        levelStart = criticalPath + MAX_GAP_SECONDS / 2.0;
      }
      JobTemplate template =
          JobTemplate.generate(
              random.nextBoolean(MAPREDUCE_SHARE) ? JobKind.MAPREDUCE : JobKind.SPARK_DYNAMIC,
              cluster.getTotalGigabytes() * random.nextLogUniform(0.04, 0.15),
              random.nextLogUniform(90, 480),
              queues,
              random);
      steps.add(new Step(template, parents));
      level.add(stage);
      criticalPath =
          Math.max(
              criticalPath,
              levelStart + template.generateStructure(1, random).computeStandaloneSeconds(cluster));
    }
    // Operators stagger their pipelines: each starts somewhere in its own part of the night.
    int start = (int) ((number + random.nextDouble(0, 1)) * NIGHT_SECONDS / PIPELINES);
    return new Pipeline(
        owner, steps, start, Math.ceil(DEADLINE_RANGE.sampleAllowedSeconds(criticalPath, random)));
  }

  private Anomaly sampleAnomaly(Pipeline pipeline, int night) {
    var random = new RandomStream(seed, "mishap " + pipeline.owner().name() + night);
    return variant == Variant.IRREGULAR && random.nextBoolean(IRREGULAR_SHARE)
        ? random.chooseUniform(List.of(Anomaly.MISSING, Anomaly.LATE_START, Anomaly.DOUBLED))
        : Anomaly.NONE;
  }

  private List<TraceJob> generateRun(Pipeline pipeline, int night, Anomaly anomaly) {
    if (anomaly == Anomaly.MISSING) {
      return List.of();
    }
    Program owner = pipeline.owner();
    var random = new RandomStream(seed, "run " + owner.name() + night);
    double scale = JobTemplate.sampleScale(random) * (anomaly == Anomaly.DOUBLED ? 2 : 1);
    // A late start uses a tenth to a third of the allowed time, because the deadline does not move.
    double lateStartSeconds = pipeline.allowedSeconds() * random.nextDouble(0.1, 1.0 / 3);
    double delay =
        random.nextInt(MAX_GAP_SECONDS)
            + (anomaly == Anomaly.LATE_START ? Math.floor(lateStartSeconds) : 0);
    List<TraceJob> jobs = new ArrayList<>();
    for (Step step : pipeline.steps()) {
      jobs.add(
          new TraceJob(
              night * NIGHT_SECONDS + pipeline.startSeconds() + delay,
              step.template().generateStructure(scale, random),
              "%s.%s_%d"
                  .formatted(owner.name(), step.template().program().name(), 20_270_102 + night),
              owner.user(),
              owner.queue(),
              pipeline.allowedSeconds() - delay,
              new PipelineStage(
                  owner.name(),
                  night,
                  jobs.size(),
                  step.parents(),
                  random.nextDouble(1, MAX_GAP_SECONDS),
                  night >= WARM_UP_NIGHTS)));
    }
    return List.copyOf(jobs);
  }
}
