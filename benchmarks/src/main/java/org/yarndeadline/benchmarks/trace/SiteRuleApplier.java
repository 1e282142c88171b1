package org.yarndeadline.benchmarks.trace;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.benchmarks.workload.PipelineStage;
import org.yarndeadline.benchmarks.workload.QueuePlan;
import org.yarndeadline.benchmarks.workload.Recording;
import org.yarndeadline.benchmarks.workload.Source;
import org.yarndeadline.benchmarks.workload.Trace;
import org.yarndeadline.benchmarks.workload.TraceJob;
import org.yarndeadline.benchmarks.workload.Workload;
import org.yarndeadline.deadline.Deadline;
import org.yarndeadline.deadline.JobDeadlineResolver;
import org.yarndeadline.deadline.RunStartRegistry;
import org.yarndeadline.deadline.Submission;
import org.yarndeadline.settings.SettingValues;

/**
 * Assigns a user's jobs the deadlines and pipelines that the scheduler would derive from their
 * tags, their names and the site's rules, so that all schedulers are evaluated against the same
 * deadlines.
 */
public final class SiteRuleApplier {
  private record RunKey(String user, String pipeline, String run) {}

  private record RunMember(
      TraceJob job, Source source, String stage, @Nullable Long deadlineSeconds) {
    double getFinishSeconds() {
      return getRecording().finishSeconds();
    }

    Recording getRecording() {
      return requireNonNull(source.recording());
    }
  }

  private final QueuePlan queues;
  private final SettingValues settings;
  private final RunStartRegistry starts = new RunStartRegistry();
  private final Map<RunKey, List<RunMember>> openRuns = new LinkedHashMap<>();
  private final Map<String, Integer> runCounts = new HashMap<>();
  private final List<TraceJob> jobs = new ArrayList<>();

  private SiteRuleApplier(QueuePlan queues) {
    this.queues = queues;
    settings = queues.getPluginSettings();
  }

  public static Trace apply(Trace trace, QueuePlan queues) {
    var applier = new SiteRuleApplier(queues);
    double firstSubmitSeconds = trace.jobs().getFirst().submitSeconds();
    trace
        .jobs()
        .forEach(job ->
            applier.addJob(
                job,
                trace.wasRecorded() ? 0 : Workload.START.getEpochSecond() - firstSubmitSeconds));
    applier.openRuns.forEach(applier::closeRun);
    return new Trace(
        trace.name(), applier.jobs, trace.providedFields(), trace.assumedFields(), trace.notices());
  }

  private void addJob(TraceJob job, double epochOffsetSeconds) {
    Source source = job.source();
    if (source == null || job.isBackground()) {
      jobs.add(job);
      return;
    }
    long submitMs = Math.round(1000 * (job.submitSeconds() + epochOffsetSeconds));
    String user = requireNonNullElse(job.user(), "");
    String queue = requireNonNullElse(job.queue(), "");
    var application =
        new Submission.Application(
            source.location(),
            jobs.size(),
            user,
            requireNonNullElse(job.name(), ""),
            source.type(),
            source.tags(),
            submitMs);
    var terms =
        new JobDeadlineResolver(
            new Submission(application, settings.getTimeZone()),
            queues.findLeaf(queue).orElse(queue),
            () -> settings,
            starts);
    Deadline deadline = terms.getDeadline();
    Double allowedSeconds = job.allowedSeconds();
    if (allowedSeconds == null && deadline != null) {
      allowedSeconds = Math.max(0, deadline.atMs() - submitMs) / 1000.0;
    }
    var stage = terms.getSpec().stage().filter(_ -> source.wasRecorded());
    if (stage.isEmpty()) {
      jobs.add(job.withSchedule(job.submitSeconds(), allowedSeconds, null, source));
      return;
    }
    Long deadlineSeconds =
        allowedSeconds == null ? null : Math.round(job.submitSeconds() + allowedSeconds);
    var member = new RunMember(job, source, terms.getSpec().profile(), deadlineSeconds);
    String id =
        stage.get().run().isEmpty() ? Objects.toString(deadlineSeconds, "") : stage.get().run();
    var key = new RunKey(user, stage.get().pipeline(), id);
    List<RunMember> run = openRuns.computeIfAbsent(key, _ -> new ArrayList<>());
    // A run with neither an ID nor a deadline ends when one of its stages repeats.
    if (id.isEmpty() && run.stream().anyMatch(earlier -> earlier.stage().equals(member.stage()))) {
      closeRun(key, run);
      run.clear();
    }
    run.add(member);
  }

  /** A stage waits for all those that had ended when it was submitted. */
  private void closeRun(RunKey key, List<RunMember> run) {
    int runNumber = runCounts.merge(key.pipeline(), 1, Integer::sum);
    double start = Math.floor(run.getFirst().job().submitSeconds());
    double end = run.stream().mapToDouble(RunMember::getFinishSeconds).max().orElseThrow();
    for (int index = 0; index < run.size(); index++) {
      RunMember member = run.get(index);
      double submitSeconds = member.job().submitSeconds();
      List<Integer> parents =
          IntStream.range(0, index)
              .filter(earlier -> run.get(earlier).getFinishSeconds() <= submitSeconds)
              .boxed()
              .toList();
      double readySeconds =
          parents.stream()
              .mapToDouble(parent -> run.get(parent).getFinishSeconds())
              .max()
              .orElse(submitSeconds);
      double baseSeconds = parents.isEmpty() ? Math.floor(submitSeconds) : start;
      Source source = member.source();
      jobs.add(
          member
              .job()
              .withSchedule(
                  baseSeconds,
                  member.deadlineSeconds() == null
                      ? null
                      : Math.max(0, requireNonNull(member.deadlineSeconds()) - baseSeconds),
                  new PipelineStage(
                      key.pipeline(),
                      runNumber,
                      index,
                      parents,
                      submitSeconds - readySeconds,
                      /* scored= */ true),
                  new Source(
                      source.location(),
                      source.type(),
                      source.tags(),
                      member.getRecording().withSubmitSeconds(baseSeconds),
                      baseSeconds - start,
                      end - start)));
    }
  }
}
