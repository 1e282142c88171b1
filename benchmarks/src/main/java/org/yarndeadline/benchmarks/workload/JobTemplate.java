package org.yarndeadline.benchmarks.workload;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A program of a generated mix: its owner and the work of a typical run. */
record JobTemplate(
    Program program, JobKind kind, Executors executors, int slotMemoryMb, List<Step> steps) {

  /**
   * One stage of a typical run.
   *
   * @param idleSeconds the pause before it if it starts a DAG, and otherwise null
   */
  record Step(@Nullable Double idleSeconds, int tasks, double taskSeconds) {}

  /** How much more or less work one run has than another. */
  private static final double RUN_VARIATION = 0.25;

  static final double SHUFFLE_SECONDS = 3;

  // Spark's executors have from 4 to 16 GB.
  static final List<Integer> SPARK_SLOTS = List.of(2, 2, 4, 4);
  static final List<Integer> SLOT_SIZES_MB = List.of(2048, 2048, 3072, 4096);

  static final int MAX_EXECUTOR_MB = Collections.max(SPARK_SLOTS) * Collections.max(SLOT_SIZES_MB);

  /** The share of Spark programs that set {@code spark.dynamicAllocation.maxExecutors}. */
  static final double CAPPED_SHARE = 0.75;

  /**
   * Generates a program that uses about {@code gigabytes} of memory for about {@code seconds}. One
   * with no executor limit may run with higher parallelism and end sooner.
   */
  static JobTemplate generate(
      JobKind kind, double gigabytes, double seconds, QueuePlan queues, RandomStream random) {
    Program program = Program.generate(queues, 0, random);
    int slotMb = random.chooseUniform(SLOT_SIZES_MB);
    int parallelism = (int) Math.max(1, gigabytes * 1024 / slotMb);
    var singleSlotExecutors = new Executors(1, Executors.UNLIMITED);
    return switch (kind) {
      case SPARK, SPARK_DYNAMIC -> {
        int slots = random.chooseUniform(SPARK_SLOTS);
        boolean capped = kind == JobKind.SPARK || random.nextBoolean(CAPPED_SHARE);
        var executors =
            new Executors(slots, capped ? Math.max(1, parallelism / slots) : Executors.UNLIMITED);
        // Only the driver runs for a few seconds between two actions.
        List<Step> steps =
            generateSteps(1 + random.nextInt(2), 10, parallelism, capped ? 5 : 2, seconds, random);
        yield new JobTemplate(program, kind, executors, slotMb, steps);
      }
      // A client takes up to a minute to send its next query.
      case TEZ ->
          new JobTemplate(
              program,
              kind,
              singleSlotExecutors,
              slotMb,
              generateSteps(2 + random.nextInt(3), 60, parallelism, 1, seconds, random));
      case MAPREDUCE ->
          new JobTemplate(
              program,
              kind,
              singleSlotExecutors,
              slotMb,
              List.of(
                  new Step(0.0, parallelism, seconds / 2),
                  new Step(null, Math.max(1, parallelism / 4), seconds / 4)));
      case LAUNCHER, RIGID ->
          new JobTemplate(
              program,
              kind,
              singleSlotExecutors,
              slotMb,
              List.of(new Step(0.0, kind == JobKind.RIGID ? parallelism : 1, seconds)));
    };
  }

  /** Generates a Spark program with no executor limit, whose tasks take up to 20 minutes. */
  static JobTemplate generateLarge(double gigabyteSeconds, QueuePlan queues, RandomStream random) {
    Program program = Program.generate(queues, 0, random);
    int slotMb = random.chooseUniform(SLOT_SIZES_MB);
    double taskSeconds = random.nextLogUniform(30, 1200);
    int stages = taskSeconds > 300 ? 1 : 2 + random.nextInt(2);
    int tasks = (int) Math.max(1, gigabyteSeconds * 1024 / slotMb / taskSeconds / stages);
    return new JobTemplate(
        program,
        JobKind.SPARK_DYNAMIC,
        new Executors(random.chooseUniform(SPARK_SLOTS), Executors.UNLIMITED),
        slotMb,
        IntStream.range(0, stages)
            .mapToObj(stage -> new Step(stage == 0 ? 0.0 : null, tasks, taskSeconds))
            .toList());
  }

  /** Generates DAGs of two or three stages, in which later stages have lower parallelism. */
  private static List<Step> generateSteps(
      int dags,
      double maxIdleSeconds,
      int parallelism,
      int maxWaves,
      double seconds,
      RandomStream random) {
    List<Step> steps = new ArrayList<>();
    for (int dag = 0; dag < dags; dag++) {
      int stages = 2 + random.nextInt(2);
      double idleSeconds = dag == 0 ? 0 : random.nextDouble(0, maxIdleSeconds);
      for (int stage = 0; stage < stages; stage++) {
        int waves = 1 + random.nextInt(maxWaves);
        double share = stage == 0 ? 1 : random.nextDouble(0.4, 1);
        steps.add(
            new Step(
                stage == 0 ? idleSeconds : null,
                (int) Math.max(1, parallelism * waves * share),
                seconds / dags / stages / waves));
      }
    }
    return steps;
  }

  /** The factor on one run's work. */
  static double sampleScale(RandomStream random) {
    return random.nextDouble(1 - RUN_VARIATION, 1 + RUN_VARIATION);
  }

  /**
   * Generates the tasks of one run. More input means more tasks in a DAG's first stage, and longer
   * tasks in the other stages, whose task count the program fixes.
   *
   * @param scale the factor on the run's work; 1 is typical
   */
  JobStructure generateStructure(double scale, RandomStream random) {
    SequencedMap<Integer, List<Stage>> stagesByFirstStep = new LinkedHashMap<>();
    for (int index = 0; index < steps.size(); index++) {
      Step step = steps.get(index);
      boolean scalesTaskCount = step.idleSeconds() != null && kind != JobKind.LAUNCHER;
      if (step.idleSeconds() != null) {
        stagesByFirstStep.put(index, new ArrayList<>());
      }
      int tasks =
          scalesTaskCount ? (int) Math.max(1, Math.round(step.tasks() * scale)) : step.tasks();
      stagesByFirstStep
          .lastEntry()
          .getValue()
          .add(
              Stage.generate(
                  tasks, step.taskSeconds() * (scalesTaskCount ? 1 : scale), slotMemoryMb, random));
    }
    List<Dag> dags = new ArrayList<>();
    stagesByFirstStep.forEach((index, stages) ->
        dags.add(new Dag(requireNonNull(steps.get(index).idleSeconds()), List.copyOf(stages))));
    return new JobStructure(kind, List.copyOf(dags), executors, SHUFFLE_SECONDS, 1);
  }

  /** A run of this program, under a name. */
  TraceJob toJob(
      double submitSeconds, JobStructure structure, String name, @Nullable Double allowedSeconds) {
    return new TraceJob(
        submitSeconds, structure, name, program.user(), program.queue(), allowedSeconds);
  }
}
