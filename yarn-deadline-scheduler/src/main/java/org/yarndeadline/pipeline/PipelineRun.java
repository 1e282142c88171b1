package org.yarndeadline.pipeline;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.estimate.Profile;
import org.yarndeadline.model.Framework;
import org.yarndeadline.model.JobSpec;
import org.yarndeadline.model.Partition;
import org.yarndeadline.model.PipelineStage;
import org.yarndeadline.model.ResourceMix;

/** One run of a pipeline: the jobs that have been submitted for it. */
final class PipelineRun {
  /** Bounds a run's memory. Further jobs are scheduled as independent jobs. */
  static final int MAX_ATTEMPTS = 1_000;

  /**
   * @param id derived from the run's name, or else its deadline, or else its first job's id
   */
  record Key(PipelineDag.Key pipeline, String id) {}

  /** One job. A stage that is retried has several. */
  static final class Attempt {
    final PipelineRun run;
    final String jobId;
    final boolean finalStage;
    final Framework framework;

    /** Its stage's name, before and after numbering. */
    private final String baseName;

    String stage;
    long submittedAtMs;
    String queue = "";
    String partition = Partition.DEFAULT;

    /** The job's mix when it had the most resources, and that amount. */
    ResourceMix mix = ResourceMix.MEMORY;

    double peakMb;

    /** Whether this ResourceManager has read the running job. */
    boolean read;

    long endedAtMs = Long.MAX_VALUE;
    boolean succeeded;

    /** Null unless the job succeeded and was fully observed. */
    @Nullable Profile result;

    private Attempt(
        PipelineRun run, String jobId, String baseName, boolean finalStage, Framework framework) {
      this.run = run;
      this.jobId = jobId;
      this.baseName = baseName;
      this.finalStage = finalStage;
      this.framework = framework;
      stage = baseName;
    }

    boolean isLive() {
      return endedAtMs == Long.MAX_VALUE;
    }
  }

  final Key key;

  /** The id of its first job, which no restart or clock step changes; empty while it has none. */
  String id = "";

  long startMs;

  /** The user-specified run name; empty if there is none. */
  final String name;

  OptionalLong deadlineMs = OptionalLong.empty();

  /** The key that the run would have without a name, derived from its initial deadline. */
  Key initialDeadlineKey;

  /** For an expected run, the number of expected runs in a row before it that did not start. */
  int missedRunCount;

  /** Whether the pipeline's DAG has been updated from this run. */
  boolean mergedIntoDag;

  /** A run that continues from a previous ResourceManager does not expire before this time. */
  long retainedUntilMs = Long.MIN_VALUE;

  /** Whether all that is known of it comes from YARN's list of applications that have ended. */
  boolean reconstructed;

  /** In submission order. */
  private final List<Attempt> attempts = new ArrayList<>(1);

  /** The latest attempt of each stage, in the order of the stages' first submissions. */
  private final Map<String, Attempt> latestAttempts = new LinkedHashMap<>();

  PipelineRun(Key key, String name, long startMs) {
    this.key = key;
    initialDeadlineKey = key;
    this.name = name;
    this.startMs = startMs;
  }

  boolean isFull() {
    return attempts.size() >= MAX_ATTEMPTS;
  }

  Attempt addAttempt(JobSpec job, long submittedAtMs) {
    Attempt attempt =
        new Attempt(
            this,
            job.id(),
            getStageName(job),
            job.stage().filter(PipelineStage::finalStage).isPresent(),
            job.framework());
    attempt.submittedAtMs = submittedAtMs;
    attempts.add(attempt);
    id = id.isEmpty() ? job.id() : id;
    // Jobs are read in no particular order.
    if (attempts.size() > 1 && submittedAtMs < attempts.get(attempts.size() - 2).submittedAtMs) {
      reassignStages();
    } else {
      assignStage(attempt);
    }
    return attempt;
  }

  /** Adds {@code job}, or completes what YARN's state store has recorded of it. */
  Attempt restoreAttempt(RunState.JobState job, long clockOffsetMs) {
    Attempt attempt =
        attempts.stream().filter(known -> known.jobId.equals(job.id())).findAny().orElse(null);
    if (attempt == null) {
      attempt = new Attempt(this, job.id(), job.stage(), job.finalStage(), job.framework());
      attempt.submittedAtMs = job.submittedAtMs() + clockOffsetMs;
      attempts.add(attempt);
    } else if (job.endedAtMs().isEmpty() || attempt.isLive()) {
      return attempt;
    }
    attempt.queue = job.queue();
    attempt.partition = job.partition();
    attempt.mix = job.mix();
    if (job.endedAtMs().isPresent()) {
      attempt.endedAtMs = job.endedAtMs().getAsLong() + clockOffsetMs;
    }
    attempt.succeeded = job.succeeded();
    attempt.result = job.result();
    return attempt;
  }

  void removeAttempts(Predicate<Attempt> filter) {
    if (attempts.removeIf(filter) && !attempts.isEmpty()) {
      reassignStages();
      id =
          attempts.stream().anyMatch(attempt -> attempt.jobId.equals(id))
              ? id
              : attempts.get(0).jobId;
    }
  }

  /** Derives the start time and the stages from the attempts, after some were added or removed. */
  void reassignStages() {
    attempts.sort(Comparator.comparingLong(attempt -> attempt.submittedAtMs));
    startMs = attempts.get(0).submittedAtMs;
    latestAttempts.clear();
    attempts.forEach(this::assignStage);
  }

  /**
   * If a failed stage has the same name, {@code attempt} is its retry; if any other stage does, it
   * is a new stage with a numeric suffix.
   */
  private void assignStage(Attempt attempt) {
    attempt.stage = attempt.baseName;
    for (int number = 2; hasLiveOrSucceededAttempt(attempt.stage); number++) {
      attempt.stage = attempt.baseName + " " + number;
    }
    latestAttempts.put(attempt.stage, attempt);
  }

  /** Adds {@code deltaMs} to every time, so that each retains its wall-clock value after a step. */
  void shiftTimes(long deltaMs) {
    startMs += deltaMs;
    deadlineMs = deadlineMs.stream().map(atMs -> atMs + deltaMs).findAny();
    for (Attempt attempt : attempts) {
      attempt.submittedAtMs += deltaMs;
      attempt.endedAtMs += attempt.isLive() ? 0 : deltaMs;
    }
  }

  RunState exportState(long clockOffsetMs) {
    return new RunState(
        key.pipeline(),
        id,
        key.id(),
        name,
        deadlineMs.stream().map(atMs -> atMs - clockOffsetMs).findAny(),
        mergedIntoDag,
        attempts.stream()
            .map(attempt ->
                new RunState.JobState(
                    attempt.jobId,
                    attempt.baseName,
                    attempt.finalStage,
                    attempt.framework,
                    attempt.queue,
                    attempt.partition,
                    attempt.mix,
                    attempt.submittedAtMs - clockOffsetMs,
                    attempt.isLive()
                        ? OptionalLong.empty()
                        : OptionalLong.of(attempt.endedAtMs - clockOffsetMs),
                    attempt.succeeded,
                    attempt.result))
            .toList());
  }

  static String getStageName(JobSpec job) {
    String name =
        job.stage()
            .map(PipelineStage::name)
            .filter(declaredName -> !declaredName.isEmpty())
            .orElse(job.profile());
    return name.isEmpty() ? "unnamed" : name;
  }

  boolean hasLiveOrSucceededAttempt(String stage) {
    Attempt lastAttempt = latestAttempts.get(stage);
    return lastAttempt != null && (lastAttempt.isLive() || lastAttempt.succeeded);
  }

  Set<String> getStageNames() {
    return latestAttempts.keySet();
  }

  List<Attempt> getAttempts() {
    return Collections.unmodifiableList(attempts);
  }

  Collection<Attempt> getLatestAttempts() {
    return latestAttempts.values();
  }

  @Nullable Attempt findLatestAttempt(String stage) {
    return latestAttempts.get(stage);
  }

  long getFirstSubmissionMs(String stage) {
    return attempts.stream()
        .filter(attempt -> attempt.stage.equals(stage))
        .mapToLong(attempt -> attempt.submittedAtMs)
        .findFirst()
        .orElse(startMs);
  }

  boolean hasFailed() {
    return latestAttempts.values().stream()
        .anyMatch(attempt -> !attempt.isLive() && !attempt.succeeded);
  }

  /** Returns whether a job that is tagged as the last stage has succeeded, and no job runs. */
  boolean hasFinalStageEnded() {
    return getIdleSinceMs() < Long.MAX_VALUE
        && attempts.stream().anyMatch(attempt -> attempt.finalStage && attempt.succeeded);
  }

  /**
   * Returns the end time of the run's last job; {@link Long#MAX_VALUE} while any job is running.
   */
  long getIdleSinceMs() {
    long sinceMs = startMs;
    for (Attempt attempt : latestAttempts.values()) {
      sinceMs = Math.max(sinceMs, attempt.endedAtMs);
    }
    return sinceMs;
  }
}
