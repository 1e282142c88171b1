package org.yarndeadline.history;

import java.io.IOException;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.yarndeadline.forecast.TextFormat;
import org.yarndeadline.model.BoundedMaps;
import org.yarndeadline.outcome.Outcome;

/**
 * Buffers outcomes without blocking on I/O, and serves queries over both saved and unsaved
 * outcomes. Thread-safe.
 */
public final class OutcomeLog {
  /** Operators route this logger, which has a line for each ended job, to a file of its own. */
  public static final String LOGGER_NAME = "org.yarndeadline.finished";

  /** The number of completed applications that the ResourceManager retains by default. */
  private static final int MAX_RECENT = 1_000;

  /**
   * About 100 MB, or days of a busy cluster. While saves fail, the oldest outcomes beyond this
   * limit are dropped.
   */
  private static final int MAX_UNSAVED = 100_000;

  private static final Logger LOG = LoggerFactory.getLogger(LOGGER_NAME);

  private final Map<String, Outcome> recentJobs = new LinkedHashMap<>();
  private final Map<String, Outcome> unsaved = new LinkedHashMap<>();

  /** The runs whose stored outcomes must be removed, by key. */
  private final Map<String, Outcome> withdrawn = new LinkedHashMap<>();

  /**
   * The outcomes that a previous ResourceManager may have recorded, and what to do if it did not.
   */
  private final Map<Outcome, Runnable> recovered = new LinkedHashMap<>();

  private final AtomicLong failedSaveCount = new AtomicLong();

  /** Null if persistence is disabled. It supplies null until the location has been resolved. */
  private volatile @Nullable Supplier<@Nullable OutcomeFiles> outcomeFiles;

  public void add(Outcome outcome) {
    synchronized (this) {
      unsaved.put(outcome.buildKey(), outcome);
      BoundedMaps.evictEldest(outcomeFiles == null ? MAX_RECENT : MAX_UNSAVED, unsaved);
      if (outcome.describesPipelineRun()) {
        return;
      }
      recentJobs.put(outcome.id(), outcome);
      BoundedMaps.evictEldest(MAX_RECENT, recentJobs);
    }
    if (LOG.isInfoEnabled()) {
      LOG.info(TextFormat.sanitizeLine(outcome.toJson().toString()));
    }
  }

  /**
   * Adds the {@code outcome} of a job that ended under a previous ResourceManager at the next save,
   * unless it is already stored.
   *
   * @param onAdded runs if it was not
   */
  public synchronized void addIfAbsent(Outcome outcome, Runnable onAdded) {
    recovered.put(outcome, onAdded);
  }

  /** Removes the outcome of a {@code run} that has gained another job. */
  public synchronized void withdraw(Outcome run) {
    unsaved.remove(run.buildKey());
    if (outcomeFiles != null) {
      withdrawn.put(run.buildKey(), run);
      BoundedMaps.evictEldest(MAX_UNSAVED, withdrawn);
    }
  }

  /** Returns how many saves of the history file or the outcomes have failed. */
  public long getFailedSaveCount() {
    return failedSaveCount.get();
  }

  /** Returns the jobs that most recently ended under this ResourceManager, oldest first. */
  public synchronized List<Outcome> getRecentJobs() {
    return List.copyOf(recentJobs.values());
  }

  public synchronized Optional<Outcome> findRecentJob(String id) {
    return Optional.ofNullable(recentJobs.get(id));
  }

  /** Returns the number of outcomes waiting to be saved; 0 if persistence is disabled. */
  public synchronized int getUnsavedCount() {
    return outcomeFiles == null ? 0 : unsaved.size();
  }

  /**
   * Passes each outcome that finished between {@code from} and {@code to}, inclusive, to {@code
   * consumer} once.
   *
   * @param requiredSubstring a prefilter: stored lines that do not contain it may be skipped
   * @return the number of lines that could not be parsed
   */
  public long forEach(
      Instant from, Instant to, String requiredSubstring, Consumer<Outcome> consumer)
      throws IOException, InterruptedException {
    Map<String, Outcome> unsavedCopy;
    Set<String> supersededKeys = new HashSet<>();
    synchronized (this) {
      unsavedCopy = new LinkedHashMap<>(unsaved);
      supersededKeys.addAll(unsaved.keySet());
      supersededKeys.addAll(withdrawn.keySet());
    }
    AtomicLong unreadableCount = new AtomicLong();
    Consumer<Outcome> periodFilter =
        outcome -> {
          Instant finishedAt = outcome.parseFinishTime();
          if (!finishedAt.isBefore(from) && !finishedAt.isAfter(to)) {
            consumer.accept(outcome);
          }
        };
    Consumer<String> lineConsumer =
        line -> {
          if (!line.isBlank() && line.contains(requiredSubstring)) {
            try {
              Outcome.parse(line)
                  .ifPresentOrElse(
                      outcome -> {
                        if (supersededKeys.isEmpty()
                            || !supersededKeys.contains(outcome.buildKey())) {
                          periodFilter.accept(outcome);
                        }
                      },
                      unreadableCount::incrementAndGet);
            } catch (DateTimeException invalidTimestamp) {
              unreadableCount.incrementAndGet();
            }
          }
        };
    Supplier<@Nullable OutcomeFiles> supplier = outcomeFiles;
    OutcomeFiles currentFiles = supplier == null ? null : supplier.get();
    if (currentFiles != null && !from.isAfter(to)) {
      StateFiles.runAsLoginUser(() -> {
        currentFiles.forEachLine(
            OutcomeFiles.toUtcDate(from), OutcomeFiles.toUtcDate(to), lineConsumer);
        return currentFiles;
      });
    }
    unsavedCopy.values().forEach(periodFilter);
    return unreadableCount.get();
  }

  void setOutcomeFiles(@Nullable Supplier<@Nullable OutcomeFiles> destination) {
    outcomeFiles = destination;
  }

  void recordFailedSave() {
    failedSaveCount.incrementAndGet();
  }

  synchronized boolean hasUnsavedRuns() {
    return unsaved.values().stream().anyMatch(Outcome::describesPipelineRun);
  }

  /**
   * Saves the buffered changes to {@code destination}. Those that fail remain buffered for the next
   * save.
   *
   * @param expiry a recovered job that ended before this time is no longer recorded
   */
  void saveTo(OutcomeFiles destination, Instant expiry) throws IOException {
    destination.completeRenames();
    addRecovered(destination, expiry);
    List<Outcome> withdrawnRuns;
    List<Outcome> unsavedOutcomes;
    synchronized (this) {
      withdrawnRuns = List.copyOf(withdrawn.values());
      unsavedOutcomes = List.copyOf(unsaved.values());
    }
    destination.removeRuns(withdrawnRuns);
    removeSaved(withdrawnRuns, withdrawn);
    for (Map.Entry<LocalDate, List<Outcome>> day : groupByDay(unsavedOutcomes).entrySet()) {
      destination.putOutcomes(day.getKey(), day.getValue());
      removeSaved(day.getValue(), unsaved);
    }
  }

  private void addRecovered(OutcomeFiles destination, Instant expiry) throws IOException {
    Map<Outcome, Runnable> candidates;
    synchronized (this) {
      recovered.keySet().removeIf(outcome -> outcome.parseFinishTime().isBefore(expiry));
      candidates = new LinkedHashMap<>(recovered);
    }
    for (Map.Entry<LocalDate, List<Outcome>> day : groupByDay(candidates.keySet()).entrySet()) {
      for (Outcome outcome : destination.filterAbsent(day.getKey(), day.getValue())) {
        add(outcome);
        Objects.requireNonNull(candidates.get(outcome)).run();
      }
      synchronized (this) {
        day.getValue().forEach(recovered::remove);
      }
    }
  }

  /** Leaves an entry that has been replaced during the save. */
  private synchronized void removeSaved(List<Outcome> saved, Map<String, Outcome> buffer) {
    saved.forEach(outcome -> buffer.remove(outcome.buildKey(), outcome));
  }

  private static Map<LocalDate, List<Outcome>> groupByDay(Collection<Outcome> outcomes) {
    return outcomes.stream()
        .collect(
            Collectors.groupingBy(
                outcome -> OutcomeFiles.toUtcDate(outcome.parseFinishTime()),
                TreeMap::new,
                Collectors.toList()));
  }
}
