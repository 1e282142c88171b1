package org.yarndeadline.plan;

import java.util.Arrays;
import org.yarndeadline.model.ReservationKind;
import org.yarndeadline.model.ResourceMix;

/** Capacity that a schedule reserves over time, for deadline work that does not request it yet. */
public final class Reservation {
  private final ReservationKind kind;
  private final String ownerId;
  private final String queue;
  private final String user;
  private final ResourceMix mix;
  private final double[] mbByBucket;

  /**
   * @param mbByBucket ends where the reservation expires
   */
  Reservation(
      ReservationKind kind,
      String ownerId,
      String queue,
      String user,
      ResourceMix mix,
      double[] mbByBucket) {
    this.kind = kind;
    this.ownerId = ownerId;
    this.queue = queue;
    this.user = user;
    this.mix = mix;
    this.mbByBucket = mbByBucket;
  }

  Reservation times(double[] factorByBucket) {
    double[] mb = new double[mbByBucket.length];
    Arrays.setAll(mb, bucket -> mbByBucket[bucket] * factorByBucket[bucket]);
    return new Reservation(kind, ownerId, queue, user, mix, mb);
  }

  public ReservationKind getKind() {
    return kind;
  }

  /** Returns the id of the job or the expected stage; empty for the arrival margin. */
  public String getOwnerId() {
    return ownerId;
  }

  public String getQueue() {
    return queue;
  }

  public String getUser() {
    return user;
  }

  public ResourceMix getMix() {
    return mix;
  }

  public double getMb(int bucket) {
    return bucket < mbByBucket.length ? mbByBucket[bucket] : 0;
  }

  double getMb(int type, int bucket) {
    return getMb(bucket) * mix.getRatio(type);
  }

  /** Returns the largest amount in any bucket before {@code endBucket}. */
  public double getPeakMb(int endBucket) {
    return Arrays.stream(mbByBucket).limit(endBucket).max().orElse(0);
  }

  public double getStartMs() {
    int bucket = 0;
    while (bucket < mbByBucket.length && mbByBucket[bucket] == 0) {
      bucket++;
    }
    return Buckets.getStartMs(bucket);
  }

  public double getExpiryMs() {
    return Buckets.getStartMs(mbByBucket.length);
  }
}
