package org.yarndeadline.preschedule.order;

import org.yarndeadline.estimate.Estimate;
import org.yarndeadline.model.Job;

/**
 * A job's ranked request: one entry in a queue's order.
 *
 * @param weight the urgency, from 1 (not urgent) to about 6
 * @param slackMs the delay that the job can tolerate; infinite if it has no deadline to meet
 * @param pressing whether the job is urgent, and so may use spare capacity before other queues
 * @param upToMb the claim is inactive while the job has at least this much allocated
 * @param pooled whether this claim and adjacent pooled claims are ordered by least allocated
 *     resources
 */
public record Claim(
    Contender contender,
    Standing standing,
    double weight,
    double slackMs,
    boolean pressing,
    double upToMb,
    boolean pooled) {
  private static final double UNLIMITED = Double.POSITIVE_INFINITY;

  /** Returns a non-urgent claim on all of the job's demand. */
  public static Claim of(Contender contender, Standing standing) {
    return new Claim(contender, standing, 1, UNLIMITED, false, UNLIMITED, false);
  }

  public Claim withUrgency(double newWeight, double newSlackMs) {
    return new Claim(contender, standing, newWeight, newSlackMs, pressing, upToMb, pooled);
  }

  public Claim withStanding(Standing newStanding) {
    return new Claim(contender, newStanding, weight, slackMs, pressing, upToMb, pooled);
  }

  public Claim pressed() {
    return new Claim(contender, standing, weight, slackMs, true, upToMb, pooled);
  }

  public Claim upTo(double mb) {
    return new Claim(contender, standing, weight, slackMs, pressing, mb, pooled);
  }

  public Claim inPool() {
    return new Claim(contender, standing, weight, slackMs, pressing, upToMb, true);
  }

  /** Returns the job's state at the time of ordering. */
  public Job job() {
    return contender.job();
  }

  public Estimate estimate() {
    return contender.estimate();
  }

  /**
   * Returns the weighted remaining work. Among otherwise equal claims, a lower score is served
   * first.
   */
  public double score() {
    return estimate().workMbMs() / weight;
  }
}
