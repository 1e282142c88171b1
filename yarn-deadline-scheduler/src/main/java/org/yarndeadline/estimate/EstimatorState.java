package org.yarndeadline.estimate;

import java.util.List;
import org.yarndeadline.model.Framework;

/**
 * A snapshot of the estimator's persistent state. Each list is ordered from the oldest to the
 * newest entry.
 */
public record EstimatorState(
    List<RecurringJob> profiles,
    List<Prior> priors,
    List<Host> hosts,
    List<Correction> corrections) {
  /** One user's recurring job. */
  public record RecurringJob(String user, Framework framework, String name, Profile profile) {}

  /** The aggregate profile of all users' jobs of one framework. */
  public record Prior(Framework framework, Profile profile) {}

  public record Host(String name, List<Speed> speeds) {}

  /**
   * The speed of a host, as measured by one user's tasks.
   *
   * @param weight in observations
   */
  public record Speed(String user, double speed, double weight) {}

  /** The logarithmic bias of the work estimates for one framework and basis. */
  public record Correction(
      Framework framework, Estimate.Basis basis, int jobCount, double logFactor) {}
}
