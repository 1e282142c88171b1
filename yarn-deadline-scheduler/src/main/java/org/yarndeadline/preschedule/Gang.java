package org.yarndeadline.preschedule;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.PrimitiveIterator;
import org.yarndeadline.model.Demand;
import org.yarndeadline.model.Job;
import org.yarndeadline.model.Node;
import org.yarndeadline.model.Partition;
import org.yarndeadline.model.Resources;
import org.yarndeadline.model.Role;
import org.yarndeadline.model.TaskGroup;
import org.yarndeadline.preschedule.order.Claim;

/**
 * The containers that a job with a {@code gang} tag must be allocated together: as many as bring
 * its workers up to the tag's value, or all pending ones if those are fewer.
 *
 * @param parts in the order in which the job's demands are served
 */
record Gang(Job job, List<Part> parts) {
  record Part(Resources size, TaskGroup group, int tasks) {}

  /**
   * @param demands the job's demands, starting with the next one to serve
   */
  static Gang of(Job job, Claim claim, List<Demand> demands, AllocationPass allocationPass) {
    int missingCount =
        job.spec().gang() - countRunningWorkers(job, claim, demands.get(0).size(), allocationPass);
    List<Part> parts = new ArrayList<>();
    for (Demand demand : demands) {
      int tasks = allocationPass.countEligibleTasks(demand);
      if (tasks > 0 && demand.role() != Role.WORKER) {
        break;
      }
      for (TaskGroup group : demand.groups()) {
        int count = Math.min(missingCount, Math.min(tasks, group.tasks()));
        if (count > 0) {
          parts.add(new Part(demand.size(), group, count));
          missingCount -= count;
          tasks -= count;
        }
      }
    }
    return new Gang(job, parts);
  }

  /**
   * The estimate can be a second old, so the count is corrected by the job's allocations since
   * then.
   */
  private static int countRunningWorkers(
      Job job, Claim claim, Resources size, AllocationPass allocationPass) {
    if (claim.job().stage() != Job.Stage.RUNNING) {
      return 0;
    }
    Resources cluster = allocationPass.snapshot.cluster();
    double addedWorkers =
        (job.usedMb(cluster) - claim.job().usedMb(cluster)) / size.weightMb(cluster);
    return Math.max(0, claim.estimate().runningWorkers() + (int) addedWorkers);
  }

  int getContainerCount() {
    return parts.stream().mapToInt(Part::tasks).sum();
  }

  Resources getTotalResources() {
    return parts.stream()
        .map(part -> part.size().times(part.tasks()))
        .reduce(Resources::plus)
        .orElseThrow();
  }

  Resources getLastContainerSize() {
    return parts.get(parts.size() - 1).size();
  }

  /**
   * Returns a size in which any of the gang's containers fits. Future capacity is counted in slots
   * of this size.
   */
  Resources getSlotSize() {
    return parts.stream()
        .map(Part::size)
        .reduce((first, second) -> first.plus(second.minus(first)))
        .orElseThrow();
  }

  /** Returns how many of the gang's containers the hard constraints allow on {@code node}. */
  int countAllowedOn(Node node) {
    long allowedCount = 0;
    for (Part part : parts) {
      allowedCount +=
          part.group().restricted() ? part.group().location().allowedOn(node) : part.tasks();
    }
    return (int) Math.min(Integer.MAX_VALUE, allowedCount);
  }

  /** Returns false if some part would not fit its eligible nodes even if they were empty. */
  boolean fitsEmptyPartition(Partition partition) {
    for (Part part : parts) {
      long missingCount = part.tasks();
      for (Iterator<Node> nodes = partition.fleet().nodes().iterator();
          missingCount > 0 && nodes.hasNext(); ) {
        Node node = nodes.next();
        int count = part.size().countIn(node.total());
        missingCount -=
            part.group().restricted()
                ? Math.min(count, part.group().location().allowedOn(node))
                : count;
      }
      if (missingCount > 0) {
        return false;
      }
    }
    return true;
  }

  /** Performs a trial packing, in the same order as {@link JobAllocator}. */
  boolean fitsIn(FreeResources freeResources) {
    if (!getTotalResources().fitsIn(freeResources.getTotalRemaining())) {
      return false;
    }
    Map<Integer, Resources> remainingByNode = new HashMap<>();
    for (Part part : parts) {
      int tasks = part.tasks();
      PrimitiveIterator.OfInt candidates = freeResources.nodes.findCandidates(part.group());
      while (tasks > 0 && candidates.hasNext()) {
        int nodeIndex = candidates.nextInt();
        Resources free =
            remainingByNode.getOrDefault(nodeIndex, freeResources.getRemaining(nodeIndex));
        int count = Math.min(tasks, part.size().countIn(free));
        if (count > 0 && part.group().restricted()) {
          count =
              Math.min(
                  count, part.group().location().allowedOn(freeResources.nodes.get(nodeIndex)));
        }
        if (count > 0) {
          remainingByNode.put(nodeIndex, free.minus(part.size().times(count)));
          tasks -= count;
        }
      }
      if (tasks > 0) {
        return false;
      }
    }
    return true;
  }
}
