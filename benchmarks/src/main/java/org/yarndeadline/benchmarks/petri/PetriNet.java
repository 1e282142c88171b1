package org.yarndeadline.benchmarks.petri;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ObjDoubleConsumer;
import java.util.stream.IntStream;

/**
 * A cluster as a stochastic Petri net. Places contain the waiting and the running jobs of each
 * priority, and the free and the failed resources. Arrival, completion, failure and repair times
 * are exponential. Dispatch is immediate and by priority, and a failure returns the job to the head
 * of its queue.
 *
 * @param resources the number of resources; each runs one job at a time
 * @param priorities the priority classes, highest first
 * @param failureRate of each working resource, per second
 * @param repairRate of each failed resource, per second
 * @param maxJobs the maximum number of jobs in the cluster; further arrivals are rejected
 */
public record PetriNet(
    int resources, List<Priority> priorities, double failureRate, double repairRate, int maxJobs) {
  /**
   * The jobs of one priority.
   *
   * @param expectedSeconds the time from arrival by which their users expect them to end
   */
  public record Priority(double arrivalsPerSecond, double meanSeconds, double expectedSeconds) {}

  /**
   * The steady-state metrics of one priority class.
   *
   * @param onTimeFraction the fraction of jobs that finish on time; a rejected job counts as late
   */
  public record Result(double turnaroundSeconds, double onTimeFraction) {}

  /**
   * Returns one result per priority class.
   *
   * @throws InputException if the net has too many states to solve
   */
  public List<Result> solve() {
    var chain = new MarkovChain<>(List.of(Marking.empty(priorities.size())), this::addTransitions);
    double[] probabilities = chain.computeStationaryDistribution();
    return IntStream.range(0, priorities.size())
        .mapToObj(priority -> computeResult(priority, chain.getStates(), probabilities))
        .toList();
  }

  /**
   * Arrivals see the stationary distribution. A second chain tracks one tagged arrival until it
   * completes.
   */
  private Result computeResult(int priority, List<Marking> markings, double[] probabilities) {
    Map<Marking, Double> onArrival = new LinkedHashMap<>();
    double meanJobCount = 0;
    double admitted = 0;
    for (int state = 0; state < probabilities.length; state++) {
      Marking marking = markings.get(state);
      meanJobCount += probabilities[state] * marking.countJobsWithPriority(priority);
      if (marking.countJobs() < maxJobs) {
        admitted += probabilities[state];
        onArrival.merge(
            marking.withTaggedArrival(priority).dispatchJobs(resources),
            probabilities[state],
            Double::sum);
      }
    }
    Priority priorityClass = priorities.get(priority);
    double unfinished =
        new MarkovChain<>(onArrival.keySet(), this::addTransitions)
            .computeSurvivalProbability(onArrival, priorityClass.expectedSeconds());
    // Little's law.
    return new Result(
        meanJobCount / (admitted * priorityClass.arrivalsPerSecond()), admitted - unfinished);
  }

  private void addTransitions(Marking from, MarkovChain.Transitions<Marking> out) {
    ObjDoubleConsumer<Marking> fire = (to, rate) -> out.add(to.dispatchJobs(resources), rate);
    for (int priority = 0; priority < priorities.size(); priority++) {
      Priority priorityClass = priorities.get(priority);
      int untaggedCount = from.countUntaggedRunning(priority);
      fire.accept(
          from.withArrival(priority),
          from.countJobs() < maxJobs ? priorityClass.arrivalsPerSecond() : 0);
      if (untaggedCount > 0) {
        fire.accept(from.withCompletion(priority), untaggedCount / priorityClass.meanSeconds());
        fire.accept(from.withUntaggedFailure(priority), untaggedCount * failureRate);
      }
      if (from.isTaggedJobRunning(priority)) {
        out.addExit(1 / priorityClass.meanSeconds());
        fire.accept(from.withTaggedFailure(), failureRate);
      }
    }
    fire.accept(from.withMoreFailed(1), from.countFreeResources(resources) * failureRate);
    fire.accept(from.withMoreFailed(-1), from.failed() * repairRate);
  }
}
