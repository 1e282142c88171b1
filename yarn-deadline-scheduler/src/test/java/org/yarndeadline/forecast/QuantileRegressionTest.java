package org.yarndeadline.forecast;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.yarndeadline.estimate.Estimate.Basis;

class QuantileRegressionTest {
  private static final double PLANNED_MS = 600_000;
  private static final double STANDALONE_MS = 150_000;
  private static final double NO_DEADLINE = Double.POSITIVE_INFINITY;
  private static final double SPREAD = 0.3;
  private static final Contention FULL_OF_TASKS = new Contention(1, 0, 0);

  @ParameterizedTest
  @CsvSource({"MAPREDUCE, 3, 0.2", "MAPREDUCE, 0.6, 0.5", "EXECUTORS, 1, 0.1", "PIPELINE, 2, 0.8"})
  void intervalCoverageConvergesToEightyPercentForAnyBias(
      String model, double bias, double spread) {
    Random random = new Random(1);
    QuantileRegression regression = new QuantileRegression(model);
    int coveredCount = 0;
    for (int job = 0; job < 3_000; job++) {
      ForecastInput input = createRandomInput(random, 10_000, createRandomContention(random));
      double actualMs = PLANNED_MS * bias * Math.exp(spread * random.nextGaussian());
      coveredCount +=
          job >= 2_000 && estimateFinish(regression, input).contains((long) actualMs) ? 1 : 0;
      regression.train(input, actualMs, 1);
    }

    assertThat(coveredCount).isBetween(720, 880);
  }

  @Test
  void learnsBiasThatOnlyWaitingJobsHave() {
    ForecastInput waiting = createInput(Basis.HISTORY, 50, true, NO_DEADLINE, FULL_OF_TASKS);
    ForecastInput served = createInput(Basis.HISTORY, 50, false, NO_DEADLINE, FULL_OF_TASKS);
    QuantileRegression regression = new QuantileRegression("OTHER");

    for (int job = 0; job < 500; job++) {
      regression.train(waiting, 3 * PLANNED_MS, 1);
      regression.train(served, PLANNED_MS, 1);
    }

    assertThat(estimateFinish(regression, waiting).finishMs() / PLANNED_MS)
        .isCloseTo(3, within(0.45));
    assertThat(estimateFinish(regression, served).finishMs() / PLANNED_MS)
        .isCloseTo(1, within(0.15));
  }

  @ParameterizedTest
  @ValueSource(strings = {"MAPREDUCE", "EXECUTORS", "PIPELINE"})
  void finishIsNeverBeforeTheStartPlusTheRunWithoutWaiting(String model) {
    Random random = new Random(1);
    QuantileRegression regression = new QuantileRegression(model);
    for (int job = 0; job < 2_000; job++) {
      ForecastInput input =
          createRandomInput(random, random.nextDouble(PLANNED_MS), createRandomContention(random));

      FinishEstimate estimate = estimateFinish(regression, input);

      FinishEstimate run = estimateFinish(regression, input.withoutWaiting());
      assertThat(estimate.finishMs() + 1)
          .isGreaterThanOrEqualTo(estimate.startMs() + run.finishMs());
      assertThat(estimate.earliestMs()).isGreaterThanOrEqualTo(run.earliestMs()).isPositive();
      assertThat(estimate.finishMs()).isBetween(estimate.earliestMs(), estimate.latestMs());
      regression.train(input, PLANNED_MS * Math.exp(random.nextGaussian() - 1), 1);
    }
  }

  @Test
  void withoutContentionNoFeatureDependsOnTheDeadline() {
    for (Basis basis : Basis.values()) {
      assertThat(Feature.computeValues(createInput(basis, 50, false, 1_000, Contention.NONE)))
          .containsExactly(
              Feature.computeValues(createInput(basis, 50, false, NO_DEADLINE, Contention.NONE)),
              within(0.0));
    }
  }

  @Test
  void jobIsAtRiskExactlyIfItsMedianFinishIsAfterItsDeadline() {
    FinishEstimate estimate = new FinishEstimate(0, 0, 300_000, 600_000, 900_000);

    assertThat(Stream.of(300_000L, 599_999L, 600_001L, 900_000L, 9_000_000L))
        .map(deadlineMs -> MissRisk.of(estimate, deadlineMs, 0))
        .map(risk -> risk.percent() + " " + risk.isAtRisk())
        .containsExactly("79 true", "30 true", "29 false", "4 false", "0 false");
  }

  @Test
  void runningJobWithMeasuredTasksHasMeasuredFeatures() {
    assertFeatures(
        createInput(Basis.FINISHED_TASKS, 400, true, PLANNED_MS, FULL_OF_TASKS),
        Map.of(
            Feature.WAITING, 1.0,
            Feature.OWN_TASKS_MEASURED, 1.0,
            Feature.SIZE, 1.0,
            Feature.SIZE_WITH_MEASURED_TASKS, 1.0,
            Feature.TIGHT_DEADLINE_MEASURED, 1.0));
  }

  @Test
  void sizeOfVeryLargeJobIsCapped() {
    assertFeatures(
        createInput(Basis.PRIOR, 1_000_000, false, NO_DEADLINE, FULL_OF_TASKS),
        Map.of(Feature.SIZE, 1.5, Feature.SIZE_WITH_PRIOR, 1.5));
  }

  /** With twice the planned time allowed, the tightness is 1 - ln 2. */
  @Test
  void jobWithoutRequestsHasNoSizeAndAnAssumedTightness() {
    assertFeatures(
        createInput(Basis.HISTORY, 0, true, 2 * PLANNED_MS, new Contention(1, 1, 0.8)),
        Map.of(
            Feature.NO_REQUESTS_YET,
            1.0,
            Feature.LOAD,
            0.25,
            Feature.TIGHT_DEADLINE_ASSUMED,
            0.25 * (1 - Math.log(2)),
            Feature.SLACK,
            0.25 * Math.log(2) / 2,
            Feature.QUEUEING_BEHIND_TASKS,
            0.0,
            Feature.QUEUEING_BEHIND_EXECUTORS,
            0.75,
            Feature.UNKNOWN_WAIT,
            0.6));
  }

  /** Asserts the features that all jobs here share, {@code expected}, and 0 for the rest. */
  private static void assertFeatures(ForecastInput input, Map<Feature, Double> expected) {
    Map<Feature, Double> shared =
        Map.of(
            Feature.INTERCEPT, 1.0,
            Feature.SPREAD, SPREAD,
            Feature.LOAD, 1.0,
            Feature.QUEUEING_BEHIND_TASKS, 0.75);
    double[] actual = Feature.computeValues(input);
    assertThat(actual).hasSameSizeAs(Feature.values());
    int index = 0;
    for (Feature feature : Feature.values()) {
      assertThat(actual[index++])
          .as(feature.name())
          .isCloseTo(
              expected.getOrDefault(feature, shared.getOrDefault(feature, 0.0)), within(0.01));
    }
  }

  private static FinishEstimate estimateFinish(QuantileRegression regression, ForecastInput input) {
    return regression.estimateFinish(
        input, OptionalLong.empty(), input.plannedMs() - input.standaloneMs(), 0);
  }

  private static Contention createRandomContention(Random random) {
    return new Contention(random.nextDouble(), random.nextDouble(), random.nextDouble(0.8));
  }

  private static ForecastInput createRandomInput(
      Random random, double standaloneMs, Contention contention) {
    return new ForecastInput(
        PLANNED_MS,
        standaloneMs,
        random.nextBoolean() ? NO_DEADLINE : random.nextDouble(4 * PLANNED_MS),
        SPREAD,
        List.of(Basis.values()).get(random.nextInt(Basis.values().length)),
        random.nextInt(3) == 0 ? 0 : random.nextInt(1, 2_000),
        random.nextBoolean(),
        contention);
  }

  private static ForecastInput createInput(
      Basis basis, int taskCount, boolean waiting, double allowedMs, Contention contention) {
    return new ForecastInput(
        PLANNED_MS, STANDALONE_MS, allowedMs, SPREAD, basis, taskCount, waiting, contention);
  }
}
