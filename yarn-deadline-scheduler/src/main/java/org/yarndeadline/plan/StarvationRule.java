package org.yarndeadline.plan;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.yarndeadline.estimate.Estimate;
import org.yarndeadline.model.Job;
import org.yarndeadline.model.Resources;
import org.yarndeadline.model.Snapshot;
import org.yarndeadline.preschedule.order.Claim;
import org.yarndeadline.preschedule.order.Contender;
import org.yarndeadline.preschedule.order.Contest;
import org.yarndeadline.preschedule.order.Standing;

/** Decides what jobs get regardless of any deadline, so that no policy can starve them. */
final class StarvationRule {
  /** The fraction of a queue's share that old jobs have between them as a minimum. */
  private static final double MINIMUM_SHARE = 0.1;

  /** Half of the ten minutes after which YARN's own components time each other out. */
  private static final long STARVATION_TIMEOUT_MS = 300_000;

  /** Short tasks find resources between bursts, and most bursts are over by then. */
  private static final long TASKS_MINIMUM_SHARE_DELAY_MS = 600_000;

  /** How long reservations for deadlines can block a gang: as far as runs are planned ahead. */
  private static final long GANG_TIMEOUT_MS = 3_600_000;

  /**
   * The fraction of a partition that a new job gets although it is reserved, so that its backlog
   * can show its size. New jobs together get {@link #MINIMUM_SHARE}. A large job retains its share
   * for good, so it is small: tuned for late jobs on the Spark scenario.
   */
  private static final double INITIAL_SHARE = 0.015;

  private final long nowMs;
  private final Resources cluster;
  private final Map<String, Double> minimumSharesMb = new HashMap<>();
  private final Map<String, Double> initialSharesMb = new HashMap<>();

  /**
   * @param groups all those of one partition
   */
  StarvationRule(List<PriorityGroup> groups, double totalMb, Snapshot snapshot) {
    nowMs = snapshot.nowMs();
    cluster = snapshot.cluster();
    groups.stream().filter(PriorityGroup::protectsDeadlines).forEach(this::assignMinimumShares);
    List<Contender> newJobs =
        groups.stream()
            .flatMap(group -> group.contest().contenders().stream())
            .filter(contender ->
                nowMs - contender.job().submittedAtMs() < STARVATION_TIMEOUT_MS
                    && contender.job().stage() == Job.Stage.RUNNING
                    && contender.estimate().keepsContainers()
                    && !contender.estimate().basis().isMeasured())
            .sorted(Comparator.comparingLong(contender -> contender.job().spec().sequence()))
            .toList();
    double remainingMb = MINIMUM_SHARE * totalMb;
    for (Contender contender : newJobs) {
      double workersMb = contender.estimate().release().mb();
      double shareMb = Math.min(remainingMb, INITIAL_SHARE * totalMb);
      // A job with far more than the share did not get it from a reservation.
      if (shareMb > 0 && workersMb < 2 * shareMb) {
        initialSharesMb.put(contender.job().id(), shareMb);
        remainingMb -=
            contender.job().demands().isEmpty() ? workersMb : Math.max(workersMb, shareMb);
      }
    }
  }

  JobWork.Entitlement getEntitlement(Claim claim, PriorityGroup group) {
    Job job = claim.job();
    double minimumShareMb = minimumSharesMb.getOrDefault(job.id(), 0.0);
    double exemptMb = Math.max(minimumShareMb, initialSharesMb.getOrDefault(job.id(), 0.0));
    long waitedMs = job.demands().isEmpty() ? 0 : nowMs - job.waitingSinceMs();
    Contest contest = group.contest();
    boolean starved =
        waitedMs > STARVATION_TIMEOUT_MS
            && (claim.estimate().runningWorkers() == 0
                || job.usedMb(cluster)
                    < MINIMUM_SHARE * contest.capacity().shareMb() / contest.contenders().size());
    if (starved) {
      exemptMb =
          job.spec().gang() > 1 && waitedMs > GANG_TIMEOUT_MS
              ? Double.POSITIVE_INFINITY
              : Math.max(exemptMb, claim.estimate().release().mb() + 1);
    }
    boolean reclaimsGuarantee =
        group.protectsDeadlines() && group.limits().preempts() && job.deadlineMs().isPresent();
    return new JobWork.Entitlement(minimumShareMb, exemptMb, starved, reclaimsGuarantee);
  }

  /**
   * A service has its fair share. Old jobs with no deadline have a minimum share between them, and
   * so do those that are long past theirs.
   */
  private void assignMinimumShares(PriorityGroup group) {
    double shareMb = group.contest().capacity().shareMb();
    List<Job> withoutDeadline = new ArrayList<>();
    List<Job> late = new ArrayList<>();
    for (Claim claim : group.claims()) {
      Job job = claim.job();
      Estimate estimate = claim.estimate();
      long cutoffMs =
          nowMs
              - (estimate.keepsContainers() ? STARVATION_TIMEOUT_MS : TASKS_MINIMUM_SHARE_DELAY_MS);
      if (job.wantsContainers() && claim.standing() == Standing.SERVICE) {
        minimumSharesMb.put(job.id(), shareMb / group.claims().size());
      } else if (job.wantsContainers() && job.submittedAtMs() < cutoffMs) {
        if (claim.standing() != Standing.RANKED) {
          withoutDeadline.add(job);
        } else if (job.deadlineMs().orElse(0) < cutoffMs) {
          late.add(job);
        }
      }
    }
    divideAmongOldest(withoutDeadline, MINIMUM_SHARE * shareMb);
    divideAmongOldest(late, MINIMUM_SHARE * shareMb);
  }

  /** Divides {@code totalMb} among as many of {@code jobs} as get a container each. */
  private void divideAmongOldest(List<Job> jobs, double totalMb) {
    jobs.sort(Comparator.comparingLong(job -> job.spec().sequence()));
    int count = 0;
    for (double remainingMb = totalMb; remainingMb > 0 && count < jobs.size(); count++) {
      remainingMb -= jobs.get(count).demands().get(0).size().weightMb(cluster);
    }
    for (Job job : jobs.subList(0, count)) {
      minimumSharesMb.put(job.id(), totalMb / count);
    }
  }
}
