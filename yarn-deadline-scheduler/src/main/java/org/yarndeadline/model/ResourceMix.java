package org.yarndeadline.model;

import java.util.Arrays;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * The proportions of the resource types in an amount. Planning measures each type in MB: the memory
 * that is the same share of the cluster. An amount of {@code mb}, by {@link Resources#weightMb},
 * then contains {@code mb * getRatio(type)} of each type.
 */
public final class ResourceMix {
  /** Memory alone, as every amount is under the default resource calculator. */
  public static final ResourceMix MEMORY = new ResourceMix(new double[] {1});

  private final double[] ratios;

  private ResourceMix(double[] ratios) {
    this.ratios = ratios;
  }

  /** Returns the mix of {@code amount}, in which the dominant type has a ratio of 1. */
  public static ResourceMix of(Resources amount, Resources cluster) {
    return of(amount, amount.weightMb(cluster), cluster);
  }

  /** Returns the mix with which an amount of {@code mb} contains exactly {@code amount}. */
  public static ResourceMix of(Resources amount, double mb, Resources cluster) {
    if (mb <= 0 || (cluster.types() == 1 && mb == (double) amount.memoryMb())) {
      return MEMORY;
    }
    double[] ratios = toMbByType(amount, cluster);
    Arrays.setAll(ratios, type -> ratios[type] / mb);
    return new ResourceMix(ratios);
  }

  public static ResourceMix of(List<Double> ratios) {
    double[] values = ratios.stream().mapToDouble(Double::doubleValue).toArray();
    return Arrays.equals(values, MEMORY.ratios) ? MEMORY : new ResourceMix(values);
  }

  /** Returns the mix of the workers that {@code job} requests, or else of what it has. */
  public static ResourceMix ofWorkers(Job job, Resources cluster) {
    if (cluster.types() == 1) {
      return MEMORY;
    }
    Resources amount = job.used().values().stream().reduce(cluster.none(), Resources::plus);
    return of(job.demands().isEmpty() ? amount : job.demands().get(0).size(), cluster);
  }

  /** Returns, for each type in {@code amount}, the memory that is the same share of the cluster. */
  public static double[] toMbByType(Resources amount, Resources cluster) {
    double[] mb = new double[cluster.types()];
    mb[0] = (double) amount.memoryMb();
    for (int type = 1; type < mb.length; type++) {
      long total = cluster.amountOf(type);
      mb[type] = total == 0 ? 0 : (double) amount.amountOf(type) / total * cluster.memoryMb();
    }
    return mb;
  }

  public double getRatio(int type) {
    return type < ratios.length ? ratios[type] : 0;
  }

  public List<Double> getRatios() {
    return Arrays.stream(ratios).boxed().toList();
  }

  /** Returns the largest amount of this mix that fits in {@code availableMbByType}. */
  public double fitIn(int typeCount, IntToDoubleFunction availableMbByType) {
    double mb = Double.POSITIVE_INFINITY;
    for (int type = 0; type < Math.min(typeCount, ratios.length); type++) {
      if (ratios[type] > 0) {
        mb = Math.min(mb, availableMbByType.applyAsDouble(type) / ratios[type]);
      }
    }
    return mb;
  }

  /** Converts {@code mb} of this mix to YARN's units. */
  public Resources toResources(double mb, Resources cluster) {
    long[] others = new long[cluster.types() - 1];
    double share = mb / Math.max(1, cluster.memoryMb());
    Arrays.setAll(
        others, index -> Math.round(share * getRatio(index + 1) * cluster.amountOf(index + 1)));
    return Resources.of(Math.round(mb * getRatio(0)), others);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ResourceMix that && Arrays.equals(ratios, that.ratios);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(ratios);
  }

  @Override
  public String toString() {
    return Arrays.toString(ratios);
  }
}
