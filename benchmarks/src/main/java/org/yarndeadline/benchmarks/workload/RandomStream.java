package org.yarndeadline.benchmarks.workload;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/**
 * A seeded stream of random values. Each stream name has an independent sequence, so that changing
 * how one quantity is sampled does not affect the others.
 */
public final class RandomStream {
  private final SplittableRandom random;

  public RandomStream(long seed, String streamName) {
    random = new SplittableRandom(new SplittableRandom(seed).nextLong() + streamName.hashCode());
  }

  public double nextDouble(double low, double high) {
    return low + (high - low) * random.nextDouble();
  }

  public int nextInt(int bound) {
    return random.nextInt(bound);
  }

  public boolean nextBoolean(double probability) {
    return random.nextDouble() < probability;
  }

  /** Returns a factor with median 1, whose logarithm has the standard deviation {@code spread}. */
  public double nextLogNormal(double spread) {
    double radius = StrictMath.sqrt(-2 * StrictMath.log(1 - random.nextDouble()));
    return StrictMath.exp(spread * radius * StrictMath.cos(nextDouble(0, 2 * Math.PI)));
  }

  /**
   * Returns a value between {@code low} and {@code high} whose logarithm is uniformly distributed.
   */
  double nextLogUniform(double low, double high) {
    return low * StrictMath.pow(high / low, random.nextDouble());
  }

  public double nextExponential(double mean) {
    return -mean * StrictMath.log(1 - random.nextDouble());
  }

  public <T> T chooseUniform(List<T> choices) {
    return choices.get(nextInt(choices.size()));
  }

  /** Returns a key of {@code weights}, with probability proportional to its weight. */
  <T> T chooseWeighted(Map<T, Double> weights) {
    double remainingWeight =
        nextDouble(0, weights.values().stream().mapToDouble(Double::doubleValue).sum());
    T last = null;
    for (Map.Entry<T, Double> choice : weights.entrySet()) {
      last = choice.getKey();
      remainingWeight -= choice.getValue();
      if (remainingWeight < 0) {
        break;
      }
    }
    return requireNonNull(last);
  }

  /**
   * Returns a word without hexadecimal digits, so that no rule that strips dates and IDs changes
   * it.
   */
  String nextWord() {
    var word = new StringBuilder();
    for (int syllable = 0; syllable < 4; syllable++) {
      word.append("ghklmnprstvz".charAt(nextInt(12))).append("iouy".charAt(nextInt(4)));
    }
    return word.toString();
  }
}
