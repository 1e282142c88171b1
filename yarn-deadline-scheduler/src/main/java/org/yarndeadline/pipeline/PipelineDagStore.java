package org.yarndeadline.pipeline;

import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.yarndeadline.model.StartSchedule;

/** Stores the pipeline DAGs and the next expected run of each pipeline. */
final class PipelineDagStore {
  /** About 30 MB. The least recently run pipeline is evicted first. */
  private static final int MAX_STAGES = 110_000;

  private static final int MAX_DAGS = 20_000;

  /** A predicted run. */
  record ExpectedRun(PipelineDag dag, Recurrence recurrence, Recurrence.Start start) {
    /** Returns a wall-clock time. */
    long getStartMs() {
      return start.atMs();
    }
  }

  private final Map<PipelineDag.Key, PipelineDag> dags = new LinkedHashMap<>();
  private final Map<PipelineDag.Key, ExpectedRun> expectedRuns = new HashMap<>();
  private final NavigableSet<ExpectedRun> runsByStartTime =
      new TreeSet<>(
          Comparator.comparingLong(ExpectedRun::getStartMs)
              .thenComparing(expectedRun -> expectedRun.dag().key().toString()));

  /** The pipelines whose recurrence must be recomputed. */
  private final Set<PipelineDag.Key> dirtyKeys = new LinkedHashSet<>();

  private int stageCount;
  private ZoneId zone = ZoneOffset.UTC;
  private Map<String, StartSchedule> schedulesByRule = Map.of();

  PipelineDag get(PipelineDag.Key key) {
    PipelineDag dag = dags.get(key);
    return dag != null ? dag : PipelineDag.createEmpty(key);
  }

  void put(PipelineDag dag) {
    remove(dag.key());
    dags.put(dag.key(), dag);
    stageCount += dag.stages().size();
    dirtyKeys.add(dag.key());
    while (stageCount > MAX_STAGES || dags.size() > MAX_DAGS) {
      remove(dags.keySet().iterator().next());
    }
  }

  /** Renames the recurring job {@code formerName} to {@code key}, unless that exists. */
  void renameJob(String formerName, PipelineDag.Key key) {
    PipelineDag dag = dags.get(new PipelineDag.Key(key.user(), formerName, key.singleJob()));
    if (dag != null && !dags.containsKey(key)) {
      remove(dag.key());
      put(dag.withNames(name -> key.name()));
    }
  }

  boolean hasExpectedRun(PipelineDag.Key key) {
    return expectedRuns.containsKey(key);
  }

  /** Returns all DAGs, least recently run first. */
  List<PipelineDag> getAll() {
    return List.copyOf(dags.values());
  }

  /** Merges {@code storedDags}; see {@link PipelineDag#mergeStored}. */
  void restoreDags(List<PipelineDag> storedDags) {
    List<PipelineDag> currentDags = getAll();
    storedDags.forEach(this::put);
    currentDags.forEach(currentDag -> put(currentDag.mergeStored(get(currentDag.key()))));
  }

  /**
   * @param timeZone the site's zone
   * @param declaredSchedules by rule name
   */
  void setCalendarSettings(ZoneId timeZone, Map<String, StartSchedule> declaredSchedules) {
    if (!timeZone.equals(zone) || !declaredSchedules.equals(schedulesByRule)) {
      zone = timeZone;
      schedulesByRule = declaredSchedules;
      dirtyKeys.addAll(dags.keySet());
    }
  }

  /**
   * Returns at most {@code maxCount} runs that are expected to start by {@code untilMs}, earliest
   * first.
   */
  List<ExpectedRun> findExpectedRuns(long untilMs, int maxCount, long wallMs) {
    for (PipelineDag.Key key : dirtyKeys) {
      removeExpectedRun(key);
      findRecurrence(get(key)).ifPresent(found -> addExpectedRun(get(key), found, wallMs));
    }
    dirtyKeys.clear();
    for (ExpectedRun missedRun :
        runsByStartTime.stream()
            .takeWhile(run -> run.getStartMs() <= wallMs)
            .filter(run -> run.recurrence().getExpiryMs(run.start()) < wallMs)
            .toList()) {
      removeExpectedRun(missedRun.dag().key());
      addExpectedRun(missedRun.dag(), missedRun.recurrence(), wallMs);
    }
    return runsByStartTime.stream()
        .takeWhile(expectedRun -> expectedRun.getStartMs() <= untilMs)
        .limit(maxCount)
        .toList();
  }

  private Optional<Recurrence> findRecurrence(PipelineDag dag) {
    StartHistory starts = dag.runs().starts();
    if (dag.stages().isEmpty() || starts.startsMs().isEmpty()) {
      return Optional.empty();
    }
    StartSchedule declared = schedulesByRule.get(dag.runs().rule());
    if (declared != null) {
      return Optional.of(Recurrence.of(declared, starts.getLastMs()));
    }
    // Unrelated jobs that share a name have no common size to reserve.
    return dag.key().singleJob() && !dag.stages().get(0).profile().isConsistent()
        ? Optional.empty()
        : Recurrence.learn(starts, zone);
  }

  private void addExpectedRun(PipelineDag dag, Recurrence recurrence, long wallMs) {
    recurrence
        .findNextStart(dag.runs().starts().getLastMs(), wallMs)
        .ifPresent(start -> {
          ExpectedRun nextRun = new ExpectedRun(dag, recurrence, start);
          expectedRuns.put(dag.key(), nextRun);
          runsByStartTime.add(nextRun);
        });
  }

  private void removeExpectedRun(PipelineDag.Key key) {
    ExpectedRun previous = expectedRuns.remove(key);
    if (previous != null) {
      runsByStartTime.remove(previous);
    }
  }

  private void remove(PipelineDag.Key key) {
    PipelineDag previous = dags.remove(key);
    stageCount -= previous == null ? 0 : previous.stages().size();
    dirtyKeys.remove(key);
    removeExpectedRun(key);
  }
}
