package org.yarndeadline.benchmarks.baseline;

import java.util.ArrayList;
import java.util.List;
import org.yarndeadline.estimate.Slowdown;
import org.yarndeadline.model.Demand;
import org.yarndeadline.model.Locality;
import org.yarndeadline.model.Node;
import org.yarndeadline.model.TaskGroup;
import org.yarndeadline.preschedule.order.Claim;
import org.yarndeadline.preschedule.order.Contender;
import org.yarndeadline.preschedule.order.Contest;
import org.yarndeadline.preschedule.order.Policy;
import org.yarndeadline.preschedule.order.Standing;

/** Serves jobs in the order in which a batch heuristic maps their next tasks. A rack is a site. */
public abstract class MappingPolicy implements Policy {
  /** The task that can finish soonest goes first. */
  public static final class MinMin extends MappingPolicy {
    public MinMin() {
      super(BatchMapping.MIN_MIN);
    }
  }

  /** The task whose earliest finish is latest goes first. */
  public static final class MaxMin extends MappingPolicy {
    public MaxMin() {
      super(BatchMapping.MAX_MIN);
    }
  }

  /** The task that loses most by running outside its best rack goes first. */
  public static final class XSufferage extends MappingPolicy {
    public XSufferage() {
      super(BatchMapping.X_SUFFERAGE);
    }
  }

  /**
   * A full node is assumed to have available resources after the typical release interval, capped
   * at this value.
   */
  private static final double MAX_RELEASE_INTERVAL_MS = 60_000;

  private final BatchMapping heuristic;

  private MappingPolicy(BatchMapping heuristic) {
    this.heuristic = heuristic;
  }

  @Override
  public final List<Claim> order(Contest contest) {
    List<Node> nodes = contest.partition().fleet().nodes();
    List<Contender> requesting = new ArrayList<>(contest.contenders());
    requesting.removeIf(contender -> nodes.isEmpty() || contender.job().demands().isEmpty());
    double releaseIntervalMs =
        Math.min(MAX_RELEASE_INTERVAL_MS, contest.partition().releaseGapMs());
    double[][] timesMs =
        requesting.stream()
            .map(candidate -> estimateTaskTimesMs(candidate, nodes))
            .toArray(double[][]::new);
    double[] readyMs =
        nodes.stream().mapToDouble(node -> node.free().isNone() ? releaseIntervalMs : 0).toArray();
    int[] racks = nodes.stream().mapToInt(node -> node.rack().hashCode()).toArray();
    // The scheduler orders jobs without pending requests after these.
    return heuristic.mapTasks(timesMs, readyMs, racks).order().stream()
        .map(task -> Claim.of(requesting.get(task), Standing.RANKED))
        .toList();
  }

  private static double[] estimateTaskTimesMs(Contender contender, List<Node> nodes) {
    Demand demand = contender.job().demands().get(0);
    double typicalMs = contender.estimate().containerMs(demand.role());
    TaskGroup group = demand.groups().get(0);
    return nodes.stream()
        .mapToDouble(node -> typicalMs * Slowdown.of(node.pace(), getLocality(group, node)))
        .toArray();
  }

  private static Locality getLocality(TaskGroup group, Node node) {
    if (group.best() == Locality.ANY || group.location().tasksAt(node.host()) > 0) {
      return Locality.NODE;
    }
    return group.location().tasksAt(node.rack()) > 0 ? Locality.RACK : Locality.ANY;
  }
}
