package org.yarndeadline.plan;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.model.Resources;

/** One partition's plan over time. Immutable once computed, so any thread may read it. */
public final class Schedule {
  /**
   * About two waves of tasks. A container that ends sooner delays no deadline, and a job with less
   * slack cannot wait for its queue to be served in the normal order.
   */
  public static final double TURNOVER_MS = 100_000;

  /** Nothing is preempted for resources that become free this soon after the warning expires. */
  static final double PREEMPTION_LEAD_MS = 15_000;

  /**
   * The input of {@link #compute}.
   *
   * @param total the resources of the partition's lasting nodes
   * @param work the jobs; those of each queue in the order of the queue's policy
   * @param previouslyAdmittedIds the ids of the jobs that the previous schedule admitted
   * @param successorIds by job id, the expected stages that cannot start until the job has ended
   */
  public record Input(
      Resources cluster,
      Resources total,
      List<JobWork> work,
      List<ArrivalMargin.Part> margins,
      Set<String> previouslyAdmittedIds,
      Map<String, List<String>> successorIds) {}

  final Resources cluster;
  final Timeline timeline;
  final PlannedReservations reservations;
  final Map<String, List<String>> successorIds;
  private final double totalMb;
  private final int skippedDeadlineCount;
  private final Map<String, TimelineEntry> entriesByJobId;
  private final Map<String, JobSchedule> jobSchedules;
  private final Map<String, List<JobSchedule>> jobSchedulesByQueue = new HashMap<>();
  private final List<JobSchedule> preemptingJobs = new ArrayList<>();

  /** Computes a schedule. Deterministic: equal input gives an equal schedule. */
  public static Schedule compute(Input input) {
    Timeline timeline = new Timeline(input);
    AdmissionControl admission = new AdmissionControl(timeline, input.previouslyAdmittedIds());
    int skippedDeadlineCount = admission.admitJobs();
    PlannedReservations reservations = new PlannedReservations(timeline, input.margins());
    admission.reclaimGuarantees();
    List<TimelineEntry> order = new ForwardPass(timeline).planJobs();
    return new Schedule(input, timeline, reservations, skippedDeadlineCount, order);
  }

  private Schedule(
      Input input,
      Timeline timeline,
      PlannedReservations reservations,
      int skippedDeadlineCount,
      List<TimelineEntry> order) {
    this.timeline = timeline;
    this.reservations = reservations;
    this.skippedDeadlineCount = skippedDeadlineCount;
    cluster = input.cluster();
    successorIds = input.successorIds();
    totalMb = input.total().weightMb(cluster);
    entriesByJobId = new HashMap<>(2 * order.size());
    jobSchedules = new LinkedHashMap<>(2 * order.size());
    for (TimelineEntry entry : order) {
      entriesByJobId.put(entry.work.id(), entry);
      JobSchedule jobSchedule = JobSchedule.of(entry);
      jobSchedules.put(entry.work.id(), jobSchedule);
      jobSchedulesByQueue
          .computeIfAbsent(entry.queue.limits.path(), path -> new ArrayList<>())
          .add(jobSchedule);
      if (jobSchedule.reclaimMb() > 0) {
        preemptingJobs.add(jobSchedule);
      }
    }
  }

  /** Returns the job schedules grouped by queue, each group in allocation order. */
  public Collection<JobSchedule> getJobSchedules() {
    return Collections.unmodifiableCollection(jobSchedules.values());
  }

  List<JobSchedule> getJobSchedules(String queuePath) {
    return jobSchedulesByQueue.getOrDefault(queuePath, List.of());
  }

  public @Nullable JobSchedule findJobSchedule(String jobId) {
    return jobSchedules.get(jobId);
  }

  @Nullable TimelineEntry findEntry(String jobId) {
    return entriesByJobId.get(jobId);
  }

  /** Returns the schedules of the jobs that rely on preemption now. */
  public List<JobSchedule> getPreemptingJobs() {
    return Collections.unmodifiableList(preemptingJobs);
  }

  /** Returns the capacity that is reserved for deadline work that has not requested it yet. */
  public List<Reservation> getReservations() {
    return reservations.getAll();
  }

  public double getTotalMb() {
    return totalMb;
  }

  /** Returns the paths of the leaf queues that have work. */
  public Set<String> getQueuePaths() {
    return Collections.unmodifiableSet(timeline.queues.keySet());
  }

  /** Returns the amount that is allocated to or planned for a leaf queue in {@code bucket}. */
  public double getPlannedMb(String queuePath, int bucket) {
    Timeline.QueueTimeline queueTimeline = timeline.queues.get(queuePath);
    return queueTimeline == null ? 0 : queueTimeline.usage.getUsedMb(bucket);
  }

  /** Returns the number of deadlines that admission control skipped because of its depth limit. */
  public int getSkippedDeadlineCount() {
    return skippedDeadlineCount;
  }
}
