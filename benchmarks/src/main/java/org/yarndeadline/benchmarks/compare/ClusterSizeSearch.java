package org.yarndeadline.benchmarks.compare;

import static java.util.Objects.requireNonNull;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.yarndeadline.benchmarks.InputException;
import org.yarndeadline.benchmarks.petri.PetriNet;
import org.yarndeadline.benchmarks.report.Chart;
import org.yarndeadline.benchmarks.report.InfeasibleDeadlines;
import org.yarndeadline.benchmarks.report.Scoring;
import org.yarndeadline.benchmarks.sim.JobOutcome;
import org.yarndeadline.benchmarks.suite.SchedulerUnderTest;
import org.yarndeadline.benchmarks.workload.Job;
import org.yarndeadline.benchmarks.workload.Workload;

/** Finds the minimum node count at which a target share of the deadlines is met. */
final class ClusterSizeSearch {
  /** The search range grows by this factor until it has a lower and an upper bound. */
  private static final double SEARCH_FACTOR = 1.3;

  /**
   * The search stops at this relative distance between the bounds. Variation between runs exceeds
   * any finer precision.
   */
  private static final double RELATIVE_TOLERANCE = 0.02;

  /**
   * Deadlines still missed at this multiple of the current node count are not missed for lack of
   * capacity.
   */
  private static final int MAX_GROWTH_FACTOR = 4;

  /** Maximum number of waiting jobs in the Petri net. The next constant limits its running jobs. */
  private static final int MODELLED_WAITING = 60;

  private static final int MAX_MODELLED_RUNNING = 2_000;

  private final double targetShare;
  private final List<SizedWorkload> workloads;
  private final SimulationPool pool;
  private final PrintWriter progress;
  private final Map<SchedulerUnderTest, NavigableMap<Integer, Double>> missedShares =
      new LinkedHashMap<>();

  /** A workload's task under each scheduler, and the deadlines that no node count can meet. */
  record SizedWorkload(List<SimulationTask> tasks, InfeasibleDeadlines infeasible) {}

  ClusterSizeSearch(
      double targetShare,
      List<SizedWorkload> workloads,
      SimulationPool pool,
      PrintWriter progress) {
    this.targetShare = targetShare;
    this.workloads = workloads;
    this.pool = pool;
    this.progress = progress;
  }

  /** Parses a share written as 99%, 99 or 0.99. */
  static double parseShare(String text) {
    String number = text.strip().replace(',', '.').replaceFirst("\\s*%$", "");
    double value = number.matches("\\d*\\.?\\d+") ? Double.parseDouble(number) : -1;
    double targetShare = text.contains("%") || value > 1 ? value / 100 : value;
    if (targetShare <= 0 || targetShare > 1) {
      throw new InputException("--size-for takes a share of the deadlines, such as 99%");
    }
    return targetShare;
  }

  /** Runs the search for all schedulers concurrently, and returns the results as sentences. */
  List<String> findClusterSizes() {
    int initialNodeCount = estimateNodeCount();
    progress.printf("The Petri net's first guess is %d nodes.%n", initialNodeCount);
    Map<SchedulerUnderTest, CompletableFuture<OptionalInt>> searches = new LinkedHashMap<>();
    workloads
        .getFirst()
        .tasks()
        .forEach(task -> missedShares.put(task.scheduler(), new TreeMap<>()));
    for (SchedulerUnderTest scheduler : missedShares.keySet()) {
      searches.put(
          scheduler,
          CompletableFuture.supplyAsync(
              () -> findMinNodeCount(scheduler, initialNodeCount), Thread::startVirtualThread));
    }
    List<String> sentences = new ArrayList<>();
    sentences.add("To meet " + Math.round(targetShare * 1e4) / 100.0 + "% of the deadlines:");
    searches.forEach((scheduler, search) -> {
      OptionalInt nodes = SimulationPool.await(search);
      sentences.add(
          scheduler
              + (nodes.isPresent()
                  ? " needs " + nodes.getAsInt() + " nodes."
                  : " would need over " + getMaxNodeCount() + " nodes, if any number is enough."));
    });
    sentences.add(
        "Each size was run once for each seed, and a larger cluster can by chance miss more.");
    return sentences;
  }

  Chart buildChart() {
    Map<String, List<List<Number>>> lines = new LinkedHashMap<>();
    missedShares.forEach((scheduler, byNodes) ->
        lines.put(
            scheduler.toString(),
            byNodes.entrySet().stream()
                .map(run -> List.<Number>of(run.getKey(), 100 * run.getValue()))
                .toList()));
    return new Chart("Missed deadlines (%)", "Nodes", List.of(), lines);
  }

  private OptionalInt findMinNodeCount(SchedulerUnderTest scheduler, int initialNodeCount) {
    int lowerBound = 0;
    int upperBound = Integer.MAX_VALUE;
    int nodes = initialNodeCount;
    while (lowerBound < getMaxNodeCount()
        && upperBound - lowerBound > Math.max(1, RELATIVE_TOLERANCE * nodes)) {
      if (meetsTarget(scheduler, nodes)) {
        upperBound = nodes;
      } else {
        lowerBound = nodes;
      }
      if (upperBound == Integer.MAX_VALUE) {
        nodes = Math.min(getMaxNodeCount(), (int) Math.ceil(SEARCH_FACTOR * lowerBound));
      } else {
        nodes =
            lowerBound == 0
                ? Math.max(1, (int) (upperBound / SEARCH_FACTOR))
                : (lowerBound + upperBound) / 2;
      }
    }
    return upperBound == Integer.MAX_VALUE ? OptionalInt.empty() : OptionalInt.of(upperBound);
  }

  private boolean meetsTarget(SchedulerUnderTest scheduler, int nodes) {
    List<CompletableFuture<SimulationTask.Result>> results =
        workloads.stream()
            .flatMap(workload -> workload.tasks().stream())
            .filter(task -> task.scheduler() == scheduler)
            .map(task -> pool.submit(task.withNodes(nodes)))
            .toList();
    List<JobOutcome> deadlineOutcomes = new ArrayList<>();
    try {
      for (int index = 0; index < results.size(); index++) {
        InfeasibleDeadlines infeasible = workloads.get(index).infeasible();
        Scoring.selectScoredOutcomes(SimulationPool.await(results.get(index)).outcomes()).stream()
            .filter(outcome -> outcome.job().hasDeadline() && !infeasible.contains(outcome.job()))
            .forEach(deadlineOutcomes::add);
      }
    } catch (InputException exception) {
      progress.printf("%s on %d nodes: %s%n", scheduler, nodes, exception.getMessage());
      return false;
    }

    long missedCount = deadlineOutcomes.stream().filter(JobOutcome::isLate).count();
    progress.printf(
        "%s on %d nodes misses %d of %d deadlines%n",
        scheduler, nodes, missedCount, deadlineOutcomes.size());
    requireNonNull(missedShares.get(scheduler))
        .put(nodes, (double) missedCount / Math.max(1, deadlineOutcomes.size()));
    return deadlineOutcomes.size() - missedCount >= targetShare * deadlineOutcomes.size() - 1e-9;
  }

  private int getMaxNodeCount() {
    return MAX_GROWTH_FACTOR * getFirstWorkload().cluster().nodes();
  }

  private Workload getFirstWorkload() {
    return workloads.getFirst().tasks().getFirst().workload();
  }

  /**
   * Estimates the node count with the Petri net, in which one resource is the mean job's allocated
   * memory. Exponential service times miss some deadlines on any cluster, so the target share
   * applies to the deadlines that are met without waiting.
   */
  private int estimateNodeCount() {
    Workload workload = getFirstWorkload();
    List<Job> jobs = workload.jobs();
    double meanSeconds = jobs.stream().mapToDouble(Job::standaloneSeconds).average().orElseThrow();
    double parallelismGb =
        jobs.stream().mapToDouble(Job::gigabyteSeconds).average().orElseThrow() / meanSeconds;
    double deadlineFactor =
        jobs.stream()
                .filter(Job::hasDeadline)
                .mapToDouble(job -> requireNonNull(job.allowedSeconds()))
                .sum()
            / jobs.stream().filter(Job::hasDeadline).mapToDouble(Job::standaloneSeconds).sum();
    double arrivalsPerSecond = jobs.size() / Math.max(meanSeconds, jobs.getLast().submitSeconds());
    var priority =
        new PetriNet.Priority(
            arrivalsPerSecond, meanSeconds, Math.max(1, deadlineFactor) * meanSeconds);
    int resources = (int) Math.ceil(arrivalsPerSecond * meanSeconds);
    double targetInTimeShare =
        Math.min(targetShare, 0.999) * -Math.expm1(-Math.max(1, deadlineFactor));
    while (resources < MAX_MODELLED_RUNNING
        && Double.isFinite(deadlineFactor)
        && new PetriNet(resources, List.of(priority), 0, 0, resources + MODELLED_WAITING)
                .solve()
                .getFirst()
                .onTimeFraction()
            < targetInTimeShare) {
      resources += 1 + resources / 50;
    }
    return Math.clamp(
        (long) Math.ceil(resources * parallelismGb * 1024 / workload.cluster().nodeMemoryMb()),
        1,
        getMaxNodeCount());
  }
}
