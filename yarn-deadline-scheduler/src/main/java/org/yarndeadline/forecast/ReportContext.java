package org.yarndeadline.forecast;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.model.Job;
import org.yarndeadline.model.Node;

/**
 * The inputs that a forecast needs and planning does not. An instance is valid for one forecast.
 */
public interface ReportContext {
  long getWallMs();

  /**
   * Returns the offset to subtract from a snapshot's instants to get wall-clock time, which may
   * have been adjusted.
   */
  long getClockOffsetMs();

  /** Returns whether allocation is suspended because the ResourceManager has just restarted. */
  boolean isRecovering();

  /** Whether CapacityScheduler makes every decision, so that nothing of the plan is enforced. */
  boolean isWatchMode();

  /** Null if the job has ended since the snapshot. */
  @Nullable JobDetails findJobDetails(String jobId);

  WaitStatus getInactiveReason(Job job);

  /** Whether YARN lists each application to every user, and not only to those who may view it. */
  boolean listsAllApplications();

  /** All nodes, full ones too, by partition. */
  Map<String, List<Node>> getNodesByPartition();

  /**
   * Returns the unit for a {@link WaitStatus} of the {@link Resources} type at index {@code type}.
   */
  String getResourceUnit(int type);
}
