package org.yarndeadline.forecast;

/**
 * The unsatisfied share of the resources that a job could use.
 *
 * @param deniedShare from 0 to 1
 * @param preemptibleShare the part of {@code deniedShare}, on the same scale, that preemption could
 *     supply
 * @param historicalRemainingMs the remaining time on an empty cluster, based on earlier runs; NaN
 *     if there are none
 */
public record ResourceDeficit(
    double deniedShare,
    double preemptibleShare,
    boolean preemptionEnabled,
    double historicalRemainingMs) {
  static final ResourceDeficit NONE =
      new ResourceDeficit(0, 0, /* preemptionEnabled= */ false, Double.NaN);
}
