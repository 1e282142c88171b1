package org.yarndeadline.plan;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.yarndeadline.model.ResourceMix;

/**
 * Learns how much capacity unpredicted deadline jobs have recently needed in one partition. That
 * much, less what such jobs need now, is reserved for the users who submitted them.
 */
public final class ArrivalMargin {
  /** The margin is this multiple of the usual peak. Tuned for late jobs on the Spark scenario. */
  private static final double PEAK_FACTOR = 1.6;

  private static final double PEAK_QUANTILE = 0.9;
  private static final double MAX_SHARE = 0.4;

  /** The samples cover the last hour. */
  private static final long SAMPLE_INTERVAL_MS = 15_000;

  private static final int SAMPLE_COUNT = 240;

  /** The margin expires when no such job has arrived for this long. */
  private static final long EXPIRY_MS = 900_000;

  /** One job is no evidence of more to come. The margin is whole after this many further ones. */
  private static final double ARRIVALS_FOR_FULL_MARGIN = 3;

  /** Bounds the planning cost. The users with the largest needs are kept. */
  private static final int MAX_OWNERS = 100;

  /** One user's part of the margin in one queue. */
  public record Part(
      String queue,
      String user,
      List<QueueLimits.SharedLimit> sharedLimits,
      ResourceMix mix,
      double mb,
      double expiryMs) {}

  /** Returns the queue's maximums and the user's limit, or nothing if the queue is gone. */
  interface LimitLookup {
    Optional<List<QueueLimits.SharedLimit>> findLimits(String queue, String user);
  }

  private record Owner(String queue, String user) {}

  /** An owner's mean need by resource type. */
  private static final class Need {
    final double[] meanMb;

    Need(int typeCount) {
      meanMb = new double[typeCount];
    }

    double getDominantMb() {
      return Arrays.stream(meanMb).max().orElse(0);
    }
  }

  private final int typeCount;
  private final double[][] samplesMb;
  private final int[] arrivalCounts = new int[SAMPLE_COUNT];
  private final double[] usualPeakMb;
  private final Map<Owner, Need> needs = new LinkedHashMap<>();
  private Set<String> sampledJobIds = Set.of();
  private int sampleIndex;
  private long nextSampleMs = Long.MIN_VALUE;
  private long lastArrivalMs = Long.MIN_VALUE / 2;

  ArrivalMargin(int typeCount) {
    this.typeCount = typeCount;
    samplesMb = new double[typeCount][SAMPLE_COUNT];
    usualPeakMb = new double[typeCount];
  }

  /**
   * Returns the margin to reserve now.
   *
   * @param jobs the running jobs for whose kind a margin is reserved
   * @param totalMb the partition's capacity by resource type
   */
  List<Part> update(List<JobWork> jobs, double[] totalMb, LimitLookup limitLookup, long nowMs) {
    double[] needMb = new double[typeCount];
    for (JobWork job : jobs) {
      addNeed(job, 1, needMb);
    }

    if (nowMs >= nextSampleMs) {
      nextSampleMs = nowMs + SAMPLE_INTERVAL_MS;
      addSample(jobs, needMb);
      lastArrivalMs = arrivalCounts[sampleIndex] > 0 ? nowMs : lastArrivalMs;
    }
    double expiryMs = (double) (lastArrivalMs + EXPIRY_MS - nowMs);
    double confidence =
        Math.min(1, (Arrays.stream(arrivalCounts).sum() - 1) / ARRIVALS_FOR_FULL_MARGIN);
    double[] scales = new double[typeCount];
    for (int type = 0; type < typeCount && expiryMs > 0 && confidence > 0; type++) {
      double marginMb =
          Math.min(MAX_SHARE * totalMb[type], PEAK_FACTOR * usualPeakMb[type] - needMb[type]);
      double sumMb = 0;
      for (Need need : needs.values()) {
        sumMb += need.meanMb[type];
      }
      scales[type] = marginMb > 0 && sumMb > 0 ? confidence * marginMb / sumMb : 0;
    }
    List<Part> parts = new ArrayList<>();
    needs.forEach((owner, need) -> {
      double[] partMb = new double[typeCount];
      Arrays.setAll(partMb, type -> scales[type] * need.meanMb[type]);
      double mb = Arrays.stream(partMb).max().orElse(0);
      if (mb >= 1) {
        ResourceMix mix = ResourceMix.of(Arrays.stream(partMb).mapToObj(one -> one / mb).toList());
        limitLookup
            .findLimits(owner.queue(), owner.user())
            .ifPresent(limits ->
                parts.add(new Part(owner.queue(), owner.user(), limits, mix, mb, expiryMs)));
      }
    });
    return parts;
  }

  Stream<String> getQueuePaths() {
    return needs.keySet().stream().map(Owner::queue);
  }

  private void addSample(List<JobWork> jobs, double[] needMb) {
    for (Need need : needs.values()) {
      Arrays.setAll(need.meanMb, type -> need.meanMb[type] * (1 - 1.0 / SAMPLE_COUNT));
    }
    Set<String> jobIds = new HashSet<>();
    sampleIndex = (sampleIndex + 1) % SAMPLE_COUNT;
    arrivalCounts[sampleIndex] = 0;
    for (JobWork job : jobs) {
      Need need =
          needs.computeIfAbsent(
              new Owner(job.queue().path(), job.user()), owner -> new Need(typeCount));

      addNeed(job, 1.0 / SAMPLE_COUNT, need.meanMb);
      if (sampledJobIds.contains(job.id())) {
        jobIds.add(job.id());
      } else if (job.evidence().likelihood() > 0
          && job.allocated().mb() + job.size().pendingMb() > 0) {
        jobIds.add(job.id());
        arrivalCounts[sampleIndex]++;
      }
    }
    sampledJobIds = jobIds;
    double minMb =
        needs.values().stream()
            .map(Need::getDominantMb)
            .sorted(Comparator.reverseOrder())
            .skip(MAX_OWNERS)
            .findFirst()
            .orElse(0.0);
    needs.values().removeIf(need -> need.getDominantMb() <= Math.max(1, minMb));
    for (int type = 0; type < typeCount; type++) {
      samplesMb[type][sampleIndex] = needMb[type];
      double[] sortedMb = samplesMb[type].clone();
      Arrays.sort(sortedMb);
      usualPeakMb[type] = sortedMb[(int) (PEAK_QUANTILE * SAMPLE_COUNT)];
    }
  }

  /** A job needs the constant parallelism that meets its deadline, as far as it really uses it. */
  private void addNeed(JobWork job, double weight, double[] sumMb) {
    JobWork.Size size = job.size();
    double mb = Math.min(size.parallelismMb(), size.safeMbMs() / job.timing().deadlineMs());
    mb = Math.min(mb, job.allocated().mb() + size.pendingMb());
    for (int type = 0; type < typeCount; type++) {
      sumMb[type] += weight * job.evidence().likelihood() * mb * size.mix().getRatio(type);
    }
  }
}
