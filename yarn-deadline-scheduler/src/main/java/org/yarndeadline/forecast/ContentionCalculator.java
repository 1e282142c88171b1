package org.yarndeadline.forecast;

import java.util.ArrayList;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import org.yarndeadline.estimate.Estimate;
import org.yarndeadline.plan.JobSchedule;
import org.yarndeadline.plan.Ranking;
import org.yarndeadline.plan.Schedule;

/** Computes each job's and each run's {@link Contention} for one forecast. */
final class ContentionCalculator {
  /** Below this usage, no job waits for another's containers for long. */
  private static final double MIN_USED_SHARE = 0.5;

  private static final class Usage {
    double mb;
    double executorMb;
    double spreadMb;
  }

  private final Ranking ranking;
  private final IdentityHashMap<Schedule, Usage> usageBySchedule = new IdentityHashMap<>();

  ContentionCalculator(Ranking ranking) {
    this.ranking = ranking;
  }

  /** Returns the contention in {@code partition} from all jobs except {@code ownJobIds}. */
  Contention computeContention(String partition, List<String> ownJobIds) {
    Schedule schedule = ranking.schedules().get(partition);
    if (schedule == null) {
      return Contention.NONE;
    }
    Usage total =
        usageBySchedule.computeIfAbsent(schedule, unused -> sumUsage(schedule.getJobSchedules()));
    List<JobSchedule> ownSchedules = new ArrayList<>(ownJobIds.size());
    for (String id : ownJobIds) {
      Optional.ofNullable(schedule.findJobSchedule(id)).ifPresent(ownSchedules::add);
    }
    Usage own = sumUsage(ownSchedules);
    double mb = total.mb - own.mb;
    double executorMb = total.executorMb - own.executorMb;
    double usedShare = Math.min(1, mb / Math.max(1, schedule.getTotalMb()));
    return new Contention(
        Math.max(0, (usedShare - MIN_USED_SHARE) / (1 - MIN_USED_SHARE)),
        executorMb < 1 ? 0 : executorMb / mb,
        executorMb < 1 ? 0 : (total.spreadMb - own.spreadMb) / executorMb);
  }

  private Usage sumUsage(Collection<JobSchedule> jobSchedules) {
    Usage usage = new Usage();
    for (JobSchedule jobSchedule : jobSchedules) {
      double mb = jobSchedule.work().allocated().mb() + jobSchedule.work().allocated().idleMb();
      Estimate estimate = ranking.estimates().get(jobSchedule.work().id());
      usage.mb += mb;
      if (estimate != null && (estimate.keepsContainers() || isOverdue(jobSchedule))) {
        usage.executorMb += mb;
        usage.spreadMb += mb * estimate.spread();
      }
    }
    return usage;
  }

  /** Long tasks of unknown duration are as unpredictable as executors. */
  private static boolean isOverdue(JobSchedule jobSchedule) {
    return jobSchedule.work().allocated().uncertain()
        && jobSchedule.work().size().containerMs() > Schedule.TURNOVER_MS;
  }
}
