package org.yarndeadline.benchmarks.petri;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.commons.math3.distribution.PoissonDistribution;
import org.ejml.data.DMatrixRMaj;
import org.ejml.data.DMatrixSparseCSC;
import org.ejml.data.DMatrixSparseTriplet;
import org.ejml.dense.row.CommonOps_DDRM;
import org.ejml.dense.row.SpecializedOps_DDRM;
import org.ejml.ops.DConvertMatrixStruct;
import org.ejml.sparse.csc.CommonOps_DSCC;
import org.yarndeadline.benchmarks.InputException;

/**
 * A continuous-time Markov chain over all reachable states. It is solved by uniformisation:
 * repeated multiplication by one sparse matrix, with steps at a constant rate.
 */
final class MarkovChain<S> {
  /** Limits a solution to about 200 MB and a few seconds. */
  static final int MAX_STATES = 300_000;

  /** Limits the solution time of a chain that mixes slowly. */
  private static final double MAX_MULTIPLICATIONS = 1e10;

  private static final double TOLERANCE = 1e-9;

  /** Receives the outgoing transitions of one state. */
  interface Transitions<S> {
    void add(S to, double rate);

    /** Adds a transition to the absorbing state outside the chain. */
    void addExit(double rate);
  }

  private final List<S> states = new ArrayList<>();
  private final Map<S, Integer> stateIndexes = new HashMap<>();
  private final DMatrixSparseCSC stepMatrix;
  private final double stepsPerSecond;

  MarkovChain(Collection<S> initialStates, BiConsumer<S, Transitions<S>> transitions) {
    initialStates.forEach(this::getOrAddStateIndex);
    var rates = new DMatrixSparseTriplet(MAX_STATES, MAX_STATES, states.size());
    List<Double> outRates = new ArrayList<>();
    for (int from = 0; from < states.size(); from++) {
      Map<Integer, Double> column = new HashMap<>();
      outRates.add(0.0);
      transitions.accept(
          states.get(from),
          new Transitions<>() {
            @Override
            public void add(S to, double rate) {
              if (rate > 0) {
                column.merge(getOrAddStateIndex(to), rate, Double::sum);
                addExit(rate);
              }
            }

            @Override
            public void addExit(double rate) {
              outRates.add(outRates.removeLast() + rate);
            }
          });
      column.merge(from, -outRates.getLast(), Double::sum);
      for (Map.Entry<Integer, Double> rate : column.entrySet()) {
        rates.addItem(rate.getKey(), from, rate.getValue());
      }
    }
    rates.numRows = states.size();
    rates.numCols = states.size();
    // Slightly above the maximum exit rate, so that the discrete chain is aperiodic.
    stepsPerSecond = 1.05 * Collections.max(outRates);
    stepMatrix =
        CommonOps_DSCC.add(
            1,
            CommonOps_DSCC.identity(states.size()),
            1 / stepsPerSecond,
            DConvertMatrixStruct.convert(rates, (DMatrixSparseCSC) null),
            null,
            null,
            null);
  }

  List<S> getStates() {
    return states;
  }

  /** Returns the long-run fraction of time in each state. */
  double[] computeStationaryDistribution() {
    var probabilities = new DMatrixRMaj(states.size(), 1);
    CommonOps_DDRM.fill(probabilities, 1.0 / states.size());
    var next = probabilities.createLike();
    for (long steps = 0; ; steps += 2) {
      checkOperationLimit(steps);
      CommonOps_DSCC.mult(stepMatrix, probabilities, next);
      CommonOps_DSCC.mult(stepMatrix, next, probabilities);
      if (SpecializedOps_DDRM.diffNormP1(probabilities, next) < TOLERANCE) {
        return probabilities.getData();
      }
    }
  }

  /**
   * Returns the probability mass of {@code weights} that is not yet absorbed after {@code seconds}.
   */
  double computeSurvivalProbability(Map<S, Double> weights, double seconds) {
    var probabilities = new DMatrixRMaj(states.size(), 1);
    weights.forEach((state, weight) -> probabilities.set(getOrAddStateIndex(state), weight));
    var next = probabilities.createLike();
    var stepCountDistribution = new PoissonDistribution(stepsPerSecond * seconds);
    int lastStep = stepCountDistribution.inverseCumulativeProbability(1 - TOLERANCE);
    double remaining = 0;
    for (int steps = 0;
        steps <= lastStep && CommonOps_DDRM.elementSum(probabilities) > TOLERANCE;
        steps++) {
      checkOperationLimit(steps);
      remaining +=
          stepCountDistribution.probability(steps) * CommonOps_DDRM.elementSum(probabilities);
      probabilities.setTo(CommonOps_DSCC.mult(stepMatrix, probabilities, next));
    }
    return remaining;
  }

  private void checkOperationLimit(long steps) {
    if ((double) steps * stepMatrix.nz_length > MAX_MULTIPLICATIONS) {
      throw new InputException(
          "the Petri net did not converge within "
              + (long) MAX_MULTIPLICATIONS
              + " multiplications; lower its load or its size");
    }
  }

  private int getOrAddStateIndex(S state) {
    return stateIndexes.computeIfAbsent(
        state,
        _ -> {
          if (states.size() == MAX_STATES) {
            throw new InputException(
                "the Petri net has over "
                    + MAX_STATES
                    + " states; use fewer resources, priorities or jobs");
          }
          states.add(state);
          return states.size() - 1;
        });
  }
}
