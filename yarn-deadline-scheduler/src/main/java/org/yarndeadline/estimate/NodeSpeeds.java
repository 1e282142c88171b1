package org.yarndeadline.estimate;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.yarndeadline.model.BoundedMaps;

/**
 * Estimates each node's speed by comparing its containers' durations with those of their peers on
 * other nodes.
 */
public final class NodeSpeeds {
  /**
   * Bounds the estimate in both directions: machines in one cluster rarely differ from the typical
   * one by more than this factor.
   */
  private static final double MAX_SPEED_RATIO = 3;

  /**
   * One observation changes the estimate by at most this ratio; a larger deviation is more likely
   * data skew.
   */
  private static final double MAX_OBSERVATION_RATIO = 2;

  /** The weight of the configured speed (default 1), in observations. */
  private static final double PRIOR_WEIGHT = 1.5;

  /**
   * The maximum weight of one user, in observations, so that other users outweigh one whose samples
   * are false.
   */
  private static final double MAX_USER_WEIGHT = 12;

  private static final int MAX_USERS = 6;

  /**
   * Hardware rarely changes; the decay lets slow nodes that receive no more tasks be measured
   * again.
   */
  private static final double SPEED_HALF_LIFE_MS = 6 * 3_600_000;

  /** The failure score of a repaired node decays within an hour. */
  private static final double FAILURE_SCORE_HALF_LIFE_MS = 600_000;

  /** The smoothing factor by which one failure or success updates a node's failure score. */
  private static final double FAILURE_SCORE_STEP = 0.15;

  /** Exceeded after three consecutive failures, when a MapReduce AM would blacklist the node. */
  private static final double FAILURE_SCORE_THRESHOLD = 0.35;

  /**
   * Twice the size of the largest clusters. The least recently registered host is evicted first.
   */
  private static final int MAX_HOSTS = 20_000;

  private static final class UserEstimate {
    double logSpeed;
    double weight;
  }

  private static final class SpeedEstimate {
    final Map<String, UserEstimate> byUser = new LinkedHashMap<>(8, 0.75f, true);
    double failureScore;
    long decayedAtMs;

    /** The sum over {@code byUser}. The totals are cached, because reads outnumber updates. */
    double weight;

    double weightedLogSpeed;

    /** Must be called after any change to {@code byUser}. */
    void recomputeTotals() {
      weight = 0;
      weightedLogSpeed = 0;
      for (UserEstimate userEstimate : byUser.values()) {
        weight += userEstimate.weight;
        weightedLogSpeed += userEstimate.weight * userEstimate.logSpeed;
      }
    }

    SpeedEstimate copy() {
      SpeedEstimate copy = new SpeedEstimate();
      byUser.forEach((user, userEstimate) ->
          copy.addUserEstimate(user, userEstimate.logSpeed, userEstimate.weight));
      copy.failureScore = failureScore;
      copy.decayedAtMs = decayedAtMs;
      return copy;
    }

    void addUserEstimate(String user, double logSpeed, double weight) {
      if (byUser.size() < MAX_USERS && !byUser.containsKey(user)) {
        UserEstimate userEstimate = new UserEstimate();
        userEstimate.logSpeed = logSpeed;
        userEstimate.weight = Math.min(MAX_USER_WEIGHT, weight);
        byUser.put(user, userEstimate);
        recomputeTotals();
      }
    }

    void applyDecay(long nowMs) {
      long elapsedMs = nowMs - decayedAtMs;
      // Decay is slow, so it is applied at most once a minute.
      if (elapsedMs > 60_000) {
        decayedAtMs = nowMs;
        failureScore *= Math.pow(0.5, elapsedMs / FAILURE_SCORE_HALF_LIFE_MS);
        double decayFactor = Math.pow(0.5, elapsedMs / SPEED_HALF_LIFE_MS);
        byUser.values().forEach(userEstimate -> userEstimate.weight *= decayFactor);
        recomputeTotals();
      }
    }
  }

  private final Map<String, SpeedEstimate> byNodeId = new HashMap<>();

  /** The estimate of each host's most recent node, which initializes the next node on that host. */
  private final Map<String, SpeedEstimate> byHost = new LinkedHashMap<>();

  /** Returns the estimated speed of {@code nodeId}, with {@code configuredSpeed} as the prior. */
  public double getSpeed(String nodeId, double configuredSpeed, long nowMs) {
    SpeedEstimate speedEstimate = getSpeedEstimate(nodeId, nowMs);
    double estimatedSpeed =
        Math.exp(
            (PRIOR_WEIGHT * Math.log(configuredSpeed) + speedEstimate.weightedLogSpeed)
                / (PRIOR_WEIGHT + speedEstimate.weight));
    double maxSpeed =
        speedEstimate.failureScore > FAILURE_SCORE_THRESHOLD
            ? configuredSpeed
            : configuredSpeed * MAX_SPEED_RATIO;
    return Math.max(configuredSpeed / MAX_SPEED_RATIO, Math.min(maxSpeed, estimatedSpeed));
  }

  /**
   * Returns the failure score, from 0 to 1. A score up to the threshold is returned as 0, because
   * occasional failures are caused by jobs.
   */
  public double getFailureScore(String nodeId, long nowMs) {
    double failureScore = getSpeedEstimate(nodeId, nowMs).failureScore;
    return failureScore > FAILURE_SCORE_THRESHOLD ? failureScore : 0;
  }

  /**
   * Increases the failure score of {@code nodeId} and discards the above-average speed estimate of
   * {@code user}, whose short tasks probably failed too. Above the threshold, discards those of all
   * users.
   */
  void recordFailure(String nodeId, String user, long nowMs) {
    SpeedEstimate speedEstimate = getSpeedEstimate(nodeId, nowMs);
    speedEstimate.failureScore += FAILURE_SCORE_STEP * (1 - speedEstimate.failureScore);
    speedEstimate
        .byUser
        .entrySet()
        .removeIf(userEstimate ->
            userEstimate.getValue().logSpeed > 0
                && (speedEstimate.failureScore > FAILURE_SCORE_THRESHOLD
                    || userEstimate.getKey().equals(user)));
    speedEstimate.recomputeTotals();
  }

  /** Reverts {@code failureCount} failures that were wrongly attributed to {@code nodeId}. */
  void revertFailures(String nodeId, int failureCount, long nowMs) {
    SpeedEstimate speedEstimate = getSpeedEstimate(nodeId, nowMs);
    speedEstimate.failureScore =
        Math.max(
            0,
            1 - (1 - speedEstimate.failureScore) / Math.pow(1 - FAILURE_SCORE_STEP, failureCount));
  }

  /** Removes {@code nodeId}. The estimate for its host is retained. */
  public void removeNode(String nodeId) {
    byNodeId.remove(nodeId);
  }

  void recordSpeed(String nodeId, String user, double speed, long nowMs) {
    SpeedEstimate speedEstimate = getSpeedEstimate(nodeId, nowMs);
    speedEstimate.failureScore -= FAILURE_SCORE_STEP * speedEstimate.failureScore;
    UserEstimate userEstimate =
        speedEstimate.byUser.computeIfAbsent(user, unused -> new UserEstimate());
    double maxLogError = Math.log(MAX_OBSERVATION_RATIO);
    double logError =
        Math.max(-maxLogError, Math.min(maxLogError, Math.log(speed) - userEstimate.logSpeed));
    userEstimate.weight = Math.min(MAX_USER_WEIGHT, userEstimate.weight + 1);
    userEstimate.logSpeed += logError / userEstimate.weight;
    BoundedMaps.evictEldest(MAX_USERS, speedEstimate.byUser);
    speedEstimate.recomputeTotals();
  }

  List<EstimatorState.Host> exportHosts(long nowMs) {
    List<EstimatorState.Host> hosts = new ArrayList<>();
    byHost.forEach((host, speedEstimate) -> {
      speedEstimate.applyDecay(nowMs);
      List<EstimatorState.Speed> speeds = new ArrayList<>();
      speedEstimate.byUser.forEach((user, userEstimate) ->
          speeds.add(
              new EstimatorState.Speed(
                  user, Math.exp(userEstimate.logSpeed), userEstimate.weight)));
      if (!speeds.isEmpty()) {
        hosts.add(new EstimatorState.Host(host, speeds));
      }
    });
    return hosts;
  }

  /** Merges stored speeds, except for hosts whose current failure score exceeds the threshold. */
  void restoreHosts(List<EstimatorState.Host> hosts, long nowMs) {
    for (EstimatorState.Host host : hosts) {
      SpeedEstimate speedEstimate =
          byHost.computeIfAbsent(host.name(), unused -> new SpeedEstimate());
      speedEstimate.applyDecay(nowMs);
      if (speedEstimate.failureScore <= FAILURE_SCORE_THRESHOLD) {
        host.speeds()
            .forEach(storedSpeed ->
                speedEstimate.addUserEstimate(
                    storedSpeed.user(), Math.log(storedSpeed.speed()), storedSpeed.weight()));
      }
    }
    BoundedMaps.evictEldest(MAX_HOSTS, byHost);
  }

  private SpeedEstimate getSpeedEstimate(String nodeId, long nowMs) {
    SpeedEstimate speedEstimate = byNodeId.computeIfAbsent(nodeId, this::createFromHostEstimate);
    speedEstimate.applyDecay(nowMs);
    return speedEstimate;
  }

  /**
   * Copies the estimate of the node's host. {@code nodeId} is host:port, and a NodeManager may use
   * a different port at each start.
   */
  private SpeedEstimate createFromHostEstimate(String nodeId) {
    int colonIndex = nodeId.lastIndexOf(':');
    String host = colonIndex < 0 ? nodeId : nodeId.substring(0, colonIndex);
    SpeedEstimate hostEstimate = byHost.remove(host);
    SpeedEstimate speedEstimate = hostEstimate == null ? new SpeedEstimate() : hostEstimate.copy();
    byHost.put(host, speedEstimate);
    BoundedMaps.evictEldest(MAX_HOSTS, byHost);
    return speedEstimate;
  }
}
