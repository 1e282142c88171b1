package org.yarndeadline.model;

import java.util.List;
import java.util.Map;

/**
 * The decisions of one scheduling round.
 *
 * @param allocations in commit order
 * @param hasWaitingTasks whether a task declined available resources, so that elapsed time alone
 *     can change the next plan
 * @param deferrals by job id, the reason that the job was skipped
 * @param reservedCapacity the free resources that are not surplus, because they are reserved
 */
public record AllocationPlan(
    List<ContainerAllocation> allocations,
    List<NodeReservation> nodeReservations,
    boolean hasWaitingTasks,
    Map<String, Deferral> deferrals,
    List<ReservedCapacity> reservedCapacity) {
  public static final AllocationPlan EMPTY =
      new AllocationPlan(List.of(), List.of(), /* hasWaitingTasks= */ false);

  /** Creates a plan with no deferrals. */
  public AllocationPlan(
      List<ContainerAllocation> allocations,
      List<NodeReservation> nodeReservations,
      boolean hasWaitingTasks) {
    this(allocations, nodeReservations, hasWaitingTasks, Map.of(), List.of());
  }
}
