package org.yarndeadline.benchmarks.workload;

import static java.util.Objects.requireNonNullElse;

import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.benchmarks.InputException;
import org.yarndeadline.deadline.JobTags;

/** Converts a trace to a workload, and randomly generates the values that the trace lacks. */
public final class WorkloadBuilder {
  private static final double DEADLINE_SHARE = 0.8;

  /** Studies of production clusters find that 40% to 60% of jobs recur. */
  private static final double RECURRING_SHARE = 0.6;

  /** How many jobs of one size there are for each recurring program of that size. */
  private static final int JOBS_PER_PROGRAM = 12;

  /** Log-scale spread of task times from one run of a program to the next. */
  private static final double RUN_SPREAD = 0.15;

  /** One-off jobs that carry a tool's default name, and so look as if they recur. */
  private static final double DEFAULT_NAME_SHARE = 0.25;

  /** Few users estimate, and a third of their estimates are off by more than half. */
  private static final double RUNTIME_TAG_SHARE = 0.15;

  private static final double RUNTIME_TAG_SPREAD = 0.42;

  /** The factor by which {@link Variant#BAD_ESTIMATES} is off, either way. */
  private static final double BAD_ESTIMATE_FACTOR = 2;

  /** The share of programs that are Spark-like under {@link Variant#HALF_SPARK}. */
  private static final double SPARK_SHARE = 0.5;

  /**
   * The deadline declared under {@link Variant#LIAR}, as a multiple of the standalone runtime: as
   * short as possible without being clearly infeasible.
   */
  private static final double LIAR_DEADLINE_FACTOR = 1.1;

  private static final long LIAR_RUNTIME_SECONDS = 10;

  /** Two weeks. Every second is simulated, so a longer run would take hours. */
  public static final double MAX_SECONDS = 14 * 86_400;

  private final Trace trace;
  private final ClusterSpec cluster;
  private final QueuePlan queues;
  private final Scenario scenario;
  private final Variant variant;
  private final long seed;
  private final boolean generatesDeadlines;
  private final Map<String, Optional<String>> knownQueues = new HashMap<>();
  private final Map<String, Integer> jobsBySize = new HashMap<>();

  public WorkloadBuilder(
      Trace trace,
      ClusterSpec cluster,
      QueuePlan queues,
      Scenario scenario,
      Variant variant,
      long seed) {
    this.trace = trace;
    this.cluster =
        trace.wasRecorded()
            ? cluster.withRecordedSpeeds()
            : scenario.uniformNodes() ? cluster.withUniformSpeeds() : cluster;
    this.queues = queues;
    this.scenario = scenario;
    this.variant = variant;
    this.seed = seed;
    generatesDeadlines = !trace.hasDeadlines();
    for (TraceJob job : trace.jobs()) {
      if (job.demand() instanceof DataVolume volume) {
        jobsBySize.merge(computeSizeClass(limitVolume(volume)), 1, Integer::sum);
      }
    }
  }

  public Workload build() {
    List<Job> jobs = new ArrayList<>();
    Map<String, Double> workByUser = new TreeMap<>();
    for (TraceJob source : trace.jobs()) {
      Job job = generateJob(jobs.size() + 1, source);
      jobs.add(job);
      workByUser.merge(job.user(), job.gigabyteSeconds(), Double::sum);
    }
    String busiestUser =
        Collections.max(workByUser.entrySet(), Map.Entry.comparingByValue()).getKey();
    double firstSubmitSeconds = jobs.get(0).submitSeconds();
    double spanSeconds = jobs.get(jobs.size() - 1).submitSeconds() - firstSubmitSeconds;
    Double load = scenario.load();
    double timeScale =
        load == null || spanSeconds == 0
            ? 1
            : Workload.computeFullLoadSeconds(jobs, cluster) / load / spanSeconds;
    double maxStandaloneSeconds = jobs.stream().mapToDouble(Job::standaloneSeconds).max().orElse(0);
    if (Math.max(
            Math.max(spanSeconds * timeScale, maxStandaloneSeconds),
            Workload.computeFullLoadSeconds(jobs, cluster))
        > MAX_SECONDS) {
      throw new InputException(
          trace.name()
              + ": would run for over 14 days on this cluster; check that its times are in the right unit, or use --jobs or --nodes");
    }
    jobs.replaceAll(job ->
        job.withSubmission(
            (job.submitSeconds() - firstSubmitSeconds) * timeScale,
            variant == Variant.LIAR && job.user().equals(busiestUser)
                ? createFalseDeclaration(job)
                : job.declared()));
    if (variant == Variant.DEADLINES_ONLY) {
      jobs.removeIf(job -> !job.hasDeadline());
      if (jobs.isEmpty()) {
        throw new InputException(trace.name() + ": no job has a deadline");
      }
    }
    AutoscalingPolicy autoscaling =
        scenario.mix() == Mix.ELASTIC ? AutoscalingPolicy.createDefault(cluster.nodes()) : null;
    return new Workload(
        cluster, queues, List.copyOf(jobs), variant, busiestUser, seed, autoscaling);
  }

  /** Returns whether the jobs have the times and the deadlines that they had on a real cluster. */
  public boolean hasRecordedDeadlines() {
    return trace.wasRecorded() && !generatesDeadlines;
  }

  /** Returns the caveats to show with the results. */
  public List<String> buildNotices() {
    List<String> notices = new ArrayList<>(trace.notices());
    List<TraceJob> reassignedJobs =
        trace.jobs().stream()
            .filter(job ->
                job.source() != null && job.queue() != null && findConfiguredQueue(job).isEmpty())
            .toList();
    if (!reassignedJobs.isEmpty()) {
      notices.add(
          "%d job(s) name a queue that is not configured, and ran in another. The first is %s, in '%s'."
              .formatted(
                  reassignedJobs.size(),
                  reassignedJobs.getFirst().formatLabel(trace.name(), 1),
                  reassignedJobs.getFirst().queue()));
    }
    if (generatesDeadlines) {
      notices.add(
          "The deadlines were drawn at random, since the jobs have none. Rules or tags would give real ones.");
    }
    return notices;
  }

  /** Returns descriptions of the randomly generated values, for the report. */
  public List<String> describeGeneratedFields() {
    List<String> generatedFields = new ArrayList<>(trace.assumedFields());
    if (trace.jobs().stream().anyMatch(job -> job.user() == null)) {
      generatedFields.add("users");
    }
    if (trace.jobs().stream().anyMatch(job -> job.name() == null)) {
      generatedFields.add("job names, and so which jobs recur");
    }
    if (trace.jobs().stream().anyMatch(job -> findConfiguredQueue(job).isEmpty())) {
      generatedFields.add("the queue of each job that names no configured one");
    }
    if (generatesDeadlines) {
      generatedFields.add("deadlines");
    }
    if (scenario.load() != null) {
      generatedFields.add("the pace of submissions, stretched to the stated load");
    }
    if (!trace.wasRecorded()) {
      generatedFields.addAll(List.of("runtime tags", "block placement"));
    }
    if (cluster.mixedSpeeds()) {
      generatedFields.add("node speeds");
    }
    return generatedFields;
  }

  private Job generateJob(int number, TraceJob source) {
    var random = new RandomStream(seed, "job " + number);
    boolean recurs = random.nextBoolean(RECURRING_SHARE);
    String programKey = "one-off " + number;
    if (recurs && source.demand() instanceof DataVolume volume) {
      // Runs of one program are jobs of similar size, which preserves the trace's own sizes.
      String size = computeSizeClass(limitVolume(volume));
      programKey =
          size + " #" + random.nextInt(1 + jobsBySize.getOrDefault(size, 0) / JOBS_PER_PROGRAM);
    }
    double sparkShare = variant == Variant.HALF_SPARK ? SPARK_SHARE : 0;
    Program program = Program.generate(queues, sparkShare, new RandomStream(seed, programKey));
    JobStructure structure =
        source.demand() instanceof DataVolume volume
            ? limitVolume(volume)
                .generateStructure(
                    program, program.cost() * sampleErrorFactor(RUN_SPREAD, random), random)
            : (JobStructure) source.demand();
    requireFit(source.formatLabel(trace.name(), number), structure);
    double standaloneSeconds = structure.computeStandaloneSeconds(cluster);
    Long allowed = resolveAllowedSeconds(source, standaloneSeconds, random);
    long estimate =
        (long) Math.ceil(standaloneSeconds * sampleErrorFactor(RUNTIME_TAG_SPREAD, random));
    boolean hasRuntimeTag = random.nextBoolean(RUNTIME_TAG_SHARE) && variant != Variant.NO_HISTORY;
    String namePrefix =
        !recurs && random.nextBoolean(DEFAULT_NAME_SHARE) ? "streamjob" : program.name();
    String name = requireNonNullElse(source.name(), namePrefix + "_2027-01-02_" + (1000 + number));
    return new Job(
        number,
        variant == Variant.NO_HISTORY ? random.nextWord() : name,
        requireNonNullElse(source.user(), program.user()),
        findConfiguredQueue(source).orElseGet(() -> chooseSubstituteQueue(source, program)),
        structure,
        source.submitSeconds(),
        allowed,
        standaloneSeconds,
        structure.computeGigabyteSeconds(cluster),
        createDeclaredValues(source, allowed, hasRuntimeTag ? estimate : null),
        source.stage(),
        source.source() == null ? null : source.source().recording());
  }

  /** A recorded job declares only the values in its recorded tags. */
  private static Job.DeclaredValues createDeclaredValues(
      TraceJob job, @Nullable Long allowed, @Nullable Long estimate) {
    Source source = job.source();
    if (source == null || !source.wasRecorded()) {
      return new Job.DeclaredValues(allowed, estimate, null);
    }
    JobTags tags = JobTags.parse(source.tags(), Workload.START, ZoneOffset.UTC);
    return new Job.DeclaredValues(
        allowed,
        tags.runtime().map(time -> Math.max(1, time.toSeconds())).orElse(null),
        tags.profile().orElse(null));
  }

  private @Nullable Long resolveAllowedSeconds(
      TraceJob source, double standaloneSeconds, RandomStream random) {
    Double allowed = source.allowedSeconds();
    if (generatesDeadlines && source.stage() != null && source.source() != null) {
      var runRandom = new RandomStream(seed, "run " + source.stage().getRunId());
      return runRandom.nextBoolean(DEADLINE_SHARE)
          ? (long)
              (Math.ceil(
                      scenario
                          .deadlineRange()
                          .sampleAllowedSeconds(source.source().runSeconds(), runRandom))
                  - source.source().runOffsetSeconds())
          : null;
    }
    if (generatesDeadlines && random.nextBoolean(DEADLINE_SHARE) && !source.isBackground()) {
      allowed = scenario.deadlineRange().sampleAllowedSeconds(standaloneSeconds, random);
    }
    return allowed == null ? null : (long) Math.ceil(allowed);
  }

  /** Returns a random ratio between an actual value and its estimate. */
  private double sampleErrorFactor(double spread, RandomStream random) {
    double factor = random.nextLogNormal(spread);
    if (variant == Variant.BAD_ESTIMATES) {
      return factor > 1 ? BAD_ESTIMATE_FACTOR : 1 / BAD_ESTIMATE_FACTOR;
    }
    return factor;
  }

  private static Job.DeclaredValues createFalseDeclaration(Job job) {
    long urgentSeconds = (long) Math.ceil(job.standaloneSeconds() * LIAR_DEADLINE_FACTOR);
    return new Job.DeclaredValues(
        Math.min(urgentSeconds, requireNonNullElse(job.allowedSeconds(), urgentSeconds)),
        LIAR_RUNTIME_SECONDS,
        "quick");
  }

  private Optional<String> findConfiguredQueue(TraceJob job) {
    return Optional.ofNullable(job.queue())
        .flatMap(name -> knownQueues.computeIfAbsent(name, queues::findLeaf));
  }

  /** Jobs that shared a queue in the trace still do. */
  private String chooseSubstituteQueue(TraceJob job, Program program) {
    return job.queue() == null
        ? program.queue()
        : new RandomStream(seed, "queue " + job.queue()).chooseWeighted(queues.getLeafShares());
  }

  private DataVolume limitVolume(DataVolume volume) {
    return volume.limitToMaps(
        (int)
            Math.max(
                1,
                scenario.maxMapsPerSlot()
                    * cluster.getSlotCount(Stage.DEFAULT_MEMORY_MB, JobKind.AM_MEMORY_MB)));
  }

  /** Jobs within a factor of 1.4 in maps and of 4 in reduces share a class. */
  private static String computeSizeClass(DataVolume volume) {
    return Math.round(2 * Math.log(volume.getMapCount()) / Math.log(2))
        + "/"
        + (int) Math.ceil(Math.log1p(volume.getReduceCount()) / Math.log(4));
  }

  private void requireFit(String jobLabel, JobStructure structure) {
    int concurrentContainers =
        structure.kind() == JobKind.RIGID ? structure.getMapStage().getTaskCount() : 1;
    if (structure.amMemoryMb() > cluster.nodeMemoryMb()
        || (structure.kind() != JobKind.LAUNCHER
            && cluster.getSlotCount(structure.getLargestContainerMb(), structure.amMemoryMb())
                < concurrentContainers)) {
      throw new InputException(
          "%s needs %d x %d MB at once, more than %d nodes of %d MB hold; raise --nodes or --node-memory"
              .formatted(
                  jobLabel,
                  concurrentContainers,
                  Math.max(structure.amMemoryMb(), structure.getLargestContainerMb()),
                  cluster.nodes(),
                  cluster.nodeMemoryMb()));
    }
  }
}
