package org.yarndeadline.benchmarks.petri;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.yarndeadline.benchmarks.InputException;

class PetriNetTest {
  private static final double MEAN_SECONDS = 100;

  @ParameterizedTest
  @CsvSource({"1, 0.5", "3, 0.7", "20, 0.8"})
  void onePriorityIsAnMMcQueue(int servers, double load) {
    double deadlineSeconds = 250;
    var net =
        new PetriNet(
            servers, List.of(createPriority(servers * load, deadlineSeconds)), 0, 0, servers + 90);

    PetriNet.Result result = net.solve().getFirst();

    // The wait is zero, or exponential with the queue's drain rate.
    double waitProbability = computeErlangC(servers, load);
    double drainRate = servers * (1 - load) / MEAN_SECONDS;
    double serviceRate = 1 / MEAN_SECONDS;
    double lateProbabilityAfterWait =
        (drainRate * Math.exp(-serviceRate * deadlineSeconds)
                - serviceRate * Math.exp(-drainRate * deadlineSeconds))
            / (drainRate - serviceRate);
    assertThat(result.turnaroundSeconds())
        .isCloseTo(MEAN_SECONDS + waitProbability / drainRate, within(0.05));
    assertThat(result.onTimeFraction())
        .isCloseTo(
            1
                - (1 - waitProbability) * Math.exp(-serviceRate * deadlineSeconds)
                - waitProbability * lateProbabilityAfterWait,
            within(1e-4));
  }

  @Test
  void twoPrioritiesMatchCobhamsFormula() {
    var net =
        new PetriNet(2, List.of(createPriority(0.4, 200), createPriority(0.8, 200)), 0, 0, 30);

    List<PetriNet.Result> results = net.solve();

    double baseWaitSeconds = computeErlangC(2, 0.6) * MEAN_SECONDS / 2;
    assertThat(results.get(0).turnaroundSeconds())
        .isCloseTo(MEAN_SECONDS + baseWaitSeconds / 0.8, within(0.05));
    assertThat(results.get(1).turnaroundSeconds())
        .isCloseTo(MEAN_SECONDS + baseWaitSeconds / (0.8 * 0.4), within(0.05));
    assertThat(results.get(0).onTimeFraction()).isGreaterThan(results.get(1).onTimeFraction());
  }

  @Test
  void aResourceThatFailsIsAQueueWithBreakdowns() {
    double failureRate = 0.002;
    double repairRate = 0.01;
    var net = new PetriNet(1, List.of(createPriority(0.4, 200)), failureRate, repairRate, 80);

    // Avi-Itzhak and Naor, for a server that also fails while idle.
    double availability = repairRate / (failureRate + repairRate);
    double expected =
        (MEAN_SECONDS + availability * (1 - availability) / repairRate) / (availability - 0.4);
    assertThat(net.solve().getFirst().turnaroundSeconds()).isCloseTo(expected, within(0.05));
  }

  @Test
  void rejectsNetWithTooManyStates() {
    var net = new PetriNet(50, Collections.nCopies(4, createPriority(10, 200)), 0.001, 0.01, 200);

    assertThatThrownBy(net::solve)
        .isInstanceOf(InputException.class)
        .hasMessageContaining("over 300000 states");
  }

  private static PetriNet.Priority createPriority(double busyServers, double deadlineSeconds) {
    return new PetriNet.Priority(busyServers / MEAN_SECONDS, MEAN_SECONDS, deadlineSeconds);
  }

  /** Returns the probability that an arrival must wait. */
  private static double computeErlangC(int servers, double load) {
    double blockingProbability = 1;
    for (int server = 1; server <= servers; server++) {
      blockingProbability =
          servers * load * blockingProbability / (server + servers * load * blockingProbability);
    }
    return blockingProbability / (1 - load * (1 - blockingProbability));
  }
}
