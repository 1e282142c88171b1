package org.yarndeadline.benchmarks.workload;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/**
 * Recurring jobs and pipelines that follow {@link PublicTraces}, among sessions, a stream and
 * ad-hoc jobs. A day lasts an hour.
 */
final class ProductionMix {
  private static final int DAY_SECONDS = 3600;
  private static final int WARM_UP_DAYS = 2;
  private static final int PIPELINE_COUNT = 10;
  private static final int DAILY_JOB_COUNT = 8;
  private static final int IRREGULAR_PROGRAM_COUNT = 12;
  private static final int SMALL_JOBS_PER_DAY = 18;
  private static final int SESSIONS_PER_DAY = 3;
  private static final int LARGE_JOBS_PER_DAY = 2;

  /** About 50 of a day's applications are stages of pipelines. */
  private static final int JOBS_PER_DAY = 100;

  /** Four days are scored. */
  static final int JOBS = (WARM_UP_DAYS + 4) * JOBS_PER_DAY;

  /**
   * The work offered over the capacity, at which the best peer without preemption misses 10% to 15%
   * of the deadlines on the tuning seeds.
   */
  private static final double LOAD = 0.7;

  private static final double STREAM_SHARE_OF_CLUSTER = 0.03;
  private static final int STREAM_BATCH_SECONDS = 30;

  /** The share of sessions that cache a table and query it. */
  private static final double CACHING_SESSION_SHARE = 0.5;

  private final ClusterSpec cluster;
  private final QueuePlan queues;
  private final long seed;
  private final RandomStream random;

  ProductionMix(ClusterSpec cluster, QueuePlan queues, long seed) {
    this.cluster = cluster;
    this.queues = queues;
    this.seed = seed;
    random = new RandomStream(seed, "production mix");
  }

  List<TraceJob> generateJobs(int jobCount) {
    int dayCount = Math.max(WARM_UP_DAYS + 1, jobCount / JOBS_PER_DAY);
    double spanSeconds = (double) dayCount * DAY_SECONDS;
    List<TraceJob> jobs = new ArrayList<>(List.of(generateStream(spanSeconds)));
    for (int index = 0; index < PIPELINE_COUNT + DAILY_JOB_COUNT; index++) {
      int stepCount = index < PIPELINE_COUNT ? PublicTraces.samplePipelineStageCount(random) : 1;
      jobs.addAll(generateDailyRuns(createRecurringWork(stepCount), dayCount));
    }
    jobs.addAll(generateIrregularRuns(dayCount));

    var adHoc = new AdHocJobs(cluster, queues, seed);
    List<TraceJob> adHocJobs =
        new ArrayList<>(
            adHoc.generateSmallJobs(
                dayCount * SMALL_JOBS_PER_DAY / 3, List.of(JobKind.TEZ, JobKind.MAPREDUCE)));
    Stream.generate(this::generateQuery)
        .limit(2L * dayCount * SMALL_JOBS_PER_DAY / 3)
        .forEach(adHocJobs::add);
    Stream.generate(this::generateSession)
        .limit((long) dayCount * SESSIONS_PER_DAY)
        .forEach(adHocJobs::add);
    double remainingWork =
        LOAD * spanSeconds * cluster.getTotalGigabytes()
            - Mix.sumGigabyteSeconds(jobs, cluster)
            - Mix.sumGigabyteSeconds(adHocJobs, cluster);
    adHocJobs.addAll(adHoc.generateLargeJobs(dayCount * LARGE_JOBS_PER_DAY, remainingWork));
    jobs.addAll(Mix.randomizeSubmitTimes(adHocJobs, spanSeconds, random));
    return jobs;
  }

  private RecurringWork createRecurringWork(int stepCount) {
    return new RecurringWork(stepCount, cluster, queues, random);
  }

  private List<TraceJob> generateDailyRuns(RecurringWork work, int dayCount) {
    double usualStart = random.nextDouble(0, 1);
    double meanDeviation = PublicTraces.sampleStartDeviation(random) / Math.log(2);
    List<TraceJob> jobs = new ArrayList<>();
    for (int day = 0; day < dayCount; day++) {
      List<Double> starts = new ArrayList<>();
      if (!random.nextBoolean(PublicTraces.MISSING_RUN_SHARE)) {
        starts.add(
            usualStart
                + (random.nextBoolean(0.5) ? 1 : -1) * random.nextExponential(meanDeviation));
      }
      if (random.nextBoolean(PublicTraces.EXTRA_RUN_SHARE)) {
        starts.add(random.nextDouble(0, 1));
      }
      for (double start : starts.stream().sorted().toList()) {
        double submitDay = Math.max(0, day + start);
        jobs.addAll(work.generateRun(submitDay * DAY_SECONDS, submitDay >= WARM_UP_DAYS));
      }
    }
    return jobs;
  }

  private List<TraceJob> generateIrregularRuns(int dayCount) {
    List<RecurringWork> programs =
        Stream.generate(() -> createRecurringWork(1)).limit(IRREGULAR_PROGRAM_COUNT).toList();
    double runsPerDay = (PIPELINE_COUNT + DAILY_JOB_COUNT) * (1 / PublicTraces.DAILY_RUN_SHARE - 1);
    List<TraceJob> jobs = new ArrayList<>();
    for (double day = random.nextExponential(1 / runsPerDay);
        day < dayCount;
        day += random.nextExponential(1 / runsPerDay)) {
      jobs.addAll(
          random.chooseUniform(programs).generateRun(day * DAY_SECONDS, /* scored= */ true));
    }
    return jobs;
  }

  private TraceJob generateQuery() {
    return createJob(
        random.nextWord(),
        createAdHocProgram()
            .addQuery(random.nextLogUniform(60, 900), 0)
            .generateStructure(1, random));
  }

  /** Generates a notebook: 3 to 8 short queries, with pauses of up to seven minutes. */
  private TraceJob generateSession() {
    List<Double> pausesSeconds =
        Stream.generate(() -> random.nextLogUniform(20, 420)).limit(3 + random.nextInt(6)).toList();
    SparkProgram program = createAdHocProgram();
    if (random.nextBoolean(CACHING_SESSION_SHARE)) {
      program.addCachedPasses(pausesSeconds.size() * random.nextLogUniform(15, 90), pausesSeconds);
    } else {
      pausesSeconds.forEach(pause -> program.addQuery(random.nextLogUniform(15, 180), pause));
    }
    return createJob(
        "pyspark-shell", program.generateStructure(1, random).withRole(JobRole.SESSION));
  }

  /** Generates micro-batches that keep fixed executors busy for about two thirds of the time. */
  private TraceJob generateStream(double spanSeconds) {
    int slots = JobTemplate.SPARK_SLOTS.getFirst();
    int executorCount =
        (int)
            Math.ceil(
                STREAM_SHARE_OF_CLUSTER
                    * cluster.getTotalGigabytes()
                    * 1024
                    / (slots * Stage.DEFAULT_MEMORY_MB));
    var batch =
        new Dag(
            STREAM_BATCH_SECONDS / 3.0,
            List.of(
                Stage.of(
                    executorCount * slots,
                    STREAM_BATCH_SECONDS * 2 / 3.0,
                    Stage.DEFAULT_MEMORY_MB)));
    List<Dag> batches = Collections.nCopies((int) (spanSeconds / STREAM_BATCH_SECONDS), batch);
    return createJob(
        random.nextWord(),
        new JobStructure(JobKind.SPARK, batches, new Executors(slots, executorCount), 0, 0)
            .withRole(JobRole.BACKGROUND));
  }

  private SparkProgram createAdHocProgram() {
    return new SparkProgram(cluster.getTotalGigabytes() * random.nextLogUniform(0.01, 0.1), random);
  }

  private TraceJob createJob(String name, JobStructure structure) {
    Program owner = Program.generate(queues, 0, random);
    return new TraceJob(0, structure, name, owner.user(), owner.queue(), null);
  }
}
