package org.yarndeadline.preschedule;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PrimitiveIterator;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.model.ContainerAllocation;
import org.yarndeadline.model.Demand;
import org.yarndeadline.model.Job;
import org.yarndeadline.model.Node;
import org.yarndeadline.model.Resources;
import org.yarndeadline.model.Role;
import org.yarndeadline.model.TaskGroup;
import org.yarndeadline.preschedule.order.Claim;

/** Iterates over one job's demands in one pass and finds resources for each container. */
final class JobAllocator {
  enum Result {
    /** Resources were found; level 2 selects the node. */
    OFFERED,
    /** The container was allocated on a specific node. */
    PINNED,
    /** A node is reserved for the container. */
    NODE_RESERVED,
    NOT_ALLOCATED
  }

  /** The maximum number of hard constraint checks per open node for one job in one round. */
  private static final int PROBES_PER_NODE = 4;

  private static final int BASE_PROBES = 2_000;

  final Job job;
  private final AllocationPass allocationPass;
  private double allocatedMb;
  private int remainingProbes;

  private int demandIndex = -1;
  private int remainingTasks;
  private AllocationPass.@Nullable OfferBuilder offerBuilder;

  private int groupIndex;
  private int groupTaskCount;
  private PrimitiveIterator.@Nullable OfInt candidates;
  private final Map<String, Integer> taskCountByNodeId = new HashMap<>();
  private int nodeIndex = FreeResources.NONE;
  private boolean gangPolled;

  JobAllocator(Job job, AllocationPass allocationPass) {
    this.job = job;
    this.allocationPass = allocationPass;
    allocatedMb = job.usedMb(allocationPass.snapshot.cluster());
    remainingProbes = BASE_PROBES + PROBES_PER_NODE * allocationPass.freeResources.nodes.size();
    advanceDemand();
  }

  double getAllocatedMb() {
    return allocatedMb;
  }

  void addUsage(Resources amount) {
    allocatedMb += amount.weightMb(allocationPass.snapshot.cluster());
  }

  boolean hasDemand() {
    return demandIndex < job.demands().size();
  }

  Demand getDemand() {
    return job.demands().get(demandIndex);
  }

  /** Moves on to the next demand that this pass can serve. */
  void advanceDemand() {
    do {
      demandIndex++;
      remainingTasks = hasDemand() ? allocationPass.countEligibleTasks(getDemand()) : 0;
    } while (hasDemand() && remainingTasks == 0);
    offerBuilder = null;
    startGroup(0);
  }

  /**
   * Returns the job's gang if the next container belongs to it, else null. Returns a gang at most
   * once per pass.
   */
  @Nullable Gang pollGang(Claim claim) {
    if (job.spec().gang() == 1 || gangPolled || getDemand().role() != Role.WORKER) {
      return null;
    }
    gangPolled = true;
    List<Demand> remainingDemands = job.demands().subList(demandIndex, job.demands().size());
    Gang gang = Gang.of(job, claim, remainingDemands, allocationPass);
    return gang.parts().isEmpty() ? null : gang;
  }

  /** Skips all remaining demands: the job cannot use other containers until its gang starts. */
  void skipAllDemands() {
    demandIndex = job.demands().size();
  }

  /**
   * Tries, in order: available resources, backfill on a reserved node, containers marked for
   * preemption, and a new node reservation.
   *
   * @param hasHeadroom false if the container fits no node and exceeds the root's headroom, so that
   *     it can only reserve a node
   */
  Result allocateContainer(Claim claim, int quotaId, boolean mayReclaim, boolean hasHeadroom) {
    Demand demand = getDemand();
    TaskGroup group = demand.groups().get(groupIndex);
    Result result = Result.OFFERED;
    int foundIndex =
        group.restricted()
            ? findAllowedNode(group)
            : allocationPass.freeResources.findFirstFit(demand.size());
    if (foundIndex != FreeResources.NONE) {
      if (offerBuilder == null) {
        offerBuilder = allocationPass.createOffer(job, claim, demand, quotaId);
      }
      allocationPass.addTask(
          offerBuilder, group, foundIndex, group.restricted() || job.spec().gang() > 1);
    } else {
      result = hasHeadroom ? pinOrReserveNode(claim, group, mayReclaim) : reserveNode(claim, group);
    }
    if (result != Result.NOT_ALLOCATED && --remainingTasks == 0) {
      advanceDemand();
    } else if (result == Result.NOT_ALLOCATED || ++groupTaskCount == group.tasks()) {
      startGroup(groupIndex + 1);
      if (groupIndex == demand.groups().size()) {
        advanceDemand();
      }
    }
    return result;
  }

  /**
   * Adds a standby offer for up to {@code maxTasks} of the current demand's tasks, and returns
   * their number.
   */
  int addStandbyOffer(Claim claim, int quotaId, int maxTasks) {
    // A demand that already has a firm offer would decline the same resources again, and a gang
    // cannot use individual containers.
    int taskCount =
        offerBuilder == null && job.spec().gang() == 1 ? Math.min(maxTasks, remainingTasks) : 0;
    if (taskCount > 0) {
      allocationPass.addStandbyOffer(
          new Offer(job, claim, getDemand(), taskCount, false, quotaId, Map.of()));
    }
    advanceDemand();
    return taskCount;
  }

  private Result pinOrReserveNode(Claim claim, TaskGroup group, boolean mayReclaim) {
    Demand demand = getDemand();
    Predicate<Node> allowed = candidate -> isAllowedOn(group, candidate);
    int foundIndex =
        allocationPass.nodeReservations.isEmpty()
            ? FreeResources.NONE
            : allocationPass.nodeReservations.tryBackfill(
                demand,
                allocationPass.ledger.estimateDurationMs(job.id(), claim.estimate(), demand.role()),
                allocationPass.isStarved(job),
                allowed);
    boolean reclaims = foundIndex == FreeResources.NONE && mayReclaim;
    if (reclaims) {
      foundIndex = allocationPass.freeResources.reserveReclaimable(demand.size(), allowed);
    }
    if (foundIndex == FreeResources.NONE) {
      return reserveNode(claim, group);
    }
    Node selectedNode = allocationPass.freeResources.nodes.get(foundIndex);
    taskCountByNodeId.merge(selectedNode.id(), 1, Integer::sum);
    allocationPass.addPinnedAllocation(
        new ContainerAllocation(
            job, demand, group, selectedNode, allocationPass.partition.name(), reclaims));
    return Result.PINNED;
  }

  private Result reserveNode(Claim claim, TaskGroup group) {
    return allocationPass.passType == PassType.OWN_PARTITION
            && allocationPass.nodeReservations.reserveNode(
                job, getDemand(), claim.estimate(), node -> isAllowedOn(group, node))
        ? Result.NODE_RESERVED
        : Result.NOT_ALLOCATED;
  }

  private int findAllowedNode(TaskGroup group) {
    if (candidates == null) {
      if (allocationPass.freeResources.findFirstFit(getDemand().size()) == FreeResources.NONE) {
        return FreeResources.NONE;
      }
      candidates = allocationPass.freeResources.nodes.findCandidates(group);
    }
    while (nodeIndex == FreeResources.NONE
        || !getDemand().size().fitsIn(allocationPass.freeResources.getRemaining(nodeIndex))
        || !isAllowedOn(group, allocationPass.freeResources.nodes.get(nodeIndex))) {
      if (!candidates.hasNext() || remainingProbes <= 0) {
        return FreeResources.NONE;
      }
      nodeIndex = candidates.nextInt();
    }
    taskCountByNodeId.merge(
        allocationPass.freeResources.nodes.get(nodeIndex).id(), 1, Integer::sum);
    return nodeIndex;
  }

  private boolean isAllowedOn(TaskGroup group, Node candidate) {
    if (!group.restricted()) {
      return true;
    }
    boolean allowed =
        remainingProbes > 0
            && group.location().allowedOn(candidate)
                > taskCountByNodeId.getOrDefault(candidate.id(), 0);
    remainingProbes -= allowed ? 0 : 1;
    return allowed;
  }

  private void startGroup(int index) {
    groupIndex = index;
    groupTaskCount = 0;
    candidates = null;
    nodeIndex = FreeResources.NONE;
    taskCountByNodeId.clear();
  }
}
