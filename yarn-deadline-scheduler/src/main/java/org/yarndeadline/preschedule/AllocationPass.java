package org.yarndeadline.preschedule;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.model.ContainerAllocation;
import org.yarndeadline.model.Deferral;
import org.yarndeadline.model.Demand;
import org.yarndeadline.model.Job;
import org.yarndeadline.model.Leaf;
import org.yarndeadline.model.Partition;
import org.yarndeadline.model.Snapshot;
import org.yarndeadline.model.TaskGroup;
import org.yarndeadline.plan.ContainerRequest;
import org.yarndeadline.plan.JobSchedule;
import org.yarndeadline.plan.LeafOrder;
import org.yarndeadline.plan.ReservationLedger;
import org.yarndeadline.preschedule.order.Claim;

/**
 * One level 1 pass over one partition: the state that its allocators share, and their decisions.
 */
final class AllocationPass {
  /** A firm offer to which tasks may still be added. */
  static final class OfferBuilder {
    private final Offer template;
    private final int offerIndex;
    private int taskCount;

    private OfferBuilder(Offer template, int offerIndex) {
      this.template = template;
      this.offerIndex = offerIndex;
    }
  }

  final Snapshot snapshot;
  final Partition partition;

  final PassType passType;

  final FreeResources freeResources;
  final NodeReservations nodeReservations;
  final GangAdmission gangAdmission;
  final ReservationLedger ledger;
  private final Map<String, Deferral> deferrals;
  private final Backlog backlog;
  private final List<OfferBuilder> offerBuilders = new ArrayList<>();
  private final List<Offer> standbyOffers = new ArrayList<>();
  private final List<Integer> offerSequence = new ArrayList<>();
  private final List<ContainerAllocation> pinnedAllocations = new ArrayList<>();
  private final List<LeafAllocator> quotaOwners = new ArrayList<>();

  AllocationPass(
      Snapshot snapshot,
      Partition partition,
      PassType passType,
      Backlog backlog,
      FreeResources freeResources,
      NodeReservations nodeReservations,
      GangAdmission gangAdmission,
      ReservationLedger ledger,
      Map<String, Deferral> deferrals) {
    this.snapshot = snapshot;
    this.partition = partition;
    this.passType = passType;
    this.backlog = backlog;
    this.freeResources = freeResources;
    this.nodeReservations = nodeReservations;
    this.gangAdmission = gangAdmission;
    this.ledger = ledger;
    this.deferrals = deferrals;
  }

  Preschedule buildPreschedule() {
    QueueAllocator root = QueueAllocator.of(partition.root(), null, this);
    while (root.hasNext() && !(freeResources.isExhausted() && nodeReservations.isEmpty())) {
      root.allocateNext();
    }
    boolean delaySchedulingUseful =
        !freeResources.isExhausted() || !freeResources.nodes.hasManyNodes();

    for (int quotaId = 0; quotaId < quotaOwners.size() && delaySchedulingUseful; quotaId++) {
      quotaOwners.get(quotaId).addStandbyOffers(quotaId);
    }
    List<Offer> offers = new ArrayList<>(offerBuilders.size() + standbyOffers.size());
    for (OfferBuilder builder : offerBuilders) {
      Offer template = builder.template;
      offers.add(
          new Offer(
              template.job(),
              template.claim(),
              template.demand(),
              builder.taskCount,
              true,
              template.quotaId(),
              template.feasibleNodes()));
    }
    offers.addAll(standbyOffers);
    return new Preschedule(
        offers,
        offerSequence,
        freeResources.nodes,
        freeResources.getAvailableForPlacement(),
        pinnedAllocations,
        nodeReservations.getAll(),
        delaySchedulingUseful);
  }

  List<Claim> getClaims(Leaf leaf) {
    LeafOrder order = backlog.ranking().orders().get(leaf.path());
    return order == null ? List.of() : order.claims();
  }

  /**
   * Returns the current state of the claim's job, or null if it has no demand that this pass can
   * serve.
   */
  @Nullable Job findJobWithDemand(Claim claim) {
    Job job = snapshot.jobs().get(claim.job().id());
    if (job == null
        || !job.wantsContainers()
        || !job.queue().equals(claim.job().queue())
        || backlog.backedOffJobIds().contains(job.id())) {
      return null;
    }
    for (Demand demand : job.demands()) {
      if (countEligibleTasks(demand) > 0) {
        return job;
      }
    }
    return null;
  }

  int countEligibleTasks(Demand demand) {
    if (passType == PassType.OWN_PARTITION) {
      return demand.partition().equals(partition.name()) ? demand.tasks() : 0;
    }
    return demand.partition().equals(Partition.DEFAULT) && demand.mayBorrow()
        ? Math.max(0, demand.tasks() - backlog.servedTaskCounts().getOrDefault(demand, 0))
        : 0;
  }

  /** Returns whether the schedule found {@code job} starved. */
  boolean isStarved(Job job) {
    JobSchedule jobSchedule = backlog.ranking().findJobSchedule(job.id());
    return jobSchedule != null && jobSchedule.work().entitlement().starved();
  }

  double getEarmarkedMb(Leaf leaf) {
    return backlog.earmarkedMb().getOrDefault(leaf.path(), 0.0);
  }

  /** Returns whether {@code request} delays no reservation. If it does, records which. */
  boolean mayBackfill(ContainerRequest request) {
    Deferral conflict = ledger.findConflict(request, partition.name());
    if (conflict != null) {
      deferJob(request.job(), conflict);
    }
    return conflict == null;
  }

  void deferJob(Job job, Deferral deferral) {
    deferrals.put(job.id(), deferral);
  }

  int createQuota(LeafAllocator leaf) {
    quotaOwners.add(leaf);
    return quotaOwners.size() - 1;
  }

  OfferBuilder createOffer(Job job, Claim claim, Demand demand, int quotaId) {
    Offer template = new Offer(job, claim, demand, 0, true, quotaId, new HashMap<>());
    OfferBuilder builder = new OfferBuilder(template, offerBuilders.size());
    offerBuilders.add(builder);
    return builder;
  }

  /**
   * Adds one task to {@code builder}. The node at {@code nodeIndex} must have the resources for it.
   *
   * @param recordNode whether tasks of other sizes must leave those resources free for it
   */
  void addTask(OfferBuilder builder, TaskGroup group, int nodeIndex, boolean recordNode) {
    freeResources.consume(nodeIndex, builder.template.demand().size());
    builder.taskCount++;
    offerSequence.add(builder.offerIndex);
    if (recordNode) {
      builder
          .template
          .feasibleNodes()
          .computeIfAbsent(group.id(), id -> new ArrayList<>())
          .add(nodeIndex);
    }
  }

  void addStandbyOffer(Offer offer) {
    standbyOffers.add(offer);
  }

  void addPinnedAllocation(ContainerAllocation allocation) {
    pinnedAllocations.add(allocation);
  }
}
