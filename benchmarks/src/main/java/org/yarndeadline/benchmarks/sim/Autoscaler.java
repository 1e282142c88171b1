package org.yarndeadline.benchmarks.sim;

import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.yarndeadline.benchmarks.workload.AutoscalingPolicy;

/**
 * Resizes a cluster by its pending less available memory. The root queue's metrics are the only
 * input to a decision, under every scheduler.
 */
final class Autoscaler {
  private enum State {
    OFF,
    BOOTING,
    RUNNING,
    DECOMMISSIONING
  }

  /** A virtual machine that can be created and deleted repeatedly. */
  private static final class Instance {
    final Machine machine;
    State state;
    double stateSinceSeconds;

    Instance(Machine machine, State state) {
      this.machine = machine;
      this.state = state;
    }
  }

  private final AutoscalingPolicy policy;
  private final int nodeMemoryMb;
  private final EventLoop loop;
  private final QueueMetrics rootMetrics;
  private final List<Instance> instances = new ArrayList<>();
  private DoubleSummaryStatistics deficitMb = new DoubleSummaryStatistics();
  private long billedNodeSeconds;

  /** Starts to manage {@code machines}, of which those that have joined the cluster are running. */
  Autoscaler(
      AutoscalingPolicy policy,
      List<Machine> machines,
      int nodeMemoryMb,
      EventLoop loop,
      QueueMetrics rootMetrics) {
    this.policy = policy;
    this.nodeMemoryMb = nodeMemoryMb;
    this.loop = loop;
    this.rootMetrics = rootMetrics;
    for (Machine machine : machines) {
      instances.add(new Instance(machine, machine.isInCluster() ? State.RUNNING : State.OFF));
    }
  }

  /** Returns the node-hours so far, each node billed from its request to its removal. */
  double getNodeHours() {
    return billedNodeSeconds / 3600.0;
  }

  /** Call once per second. */
  void onTick() {
    billedNodeSeconds += instances.size() - getInstances(State.OFF).size();
    instances.forEach(this::completeTransition);
    // The cooldown period starts when the requested nodes have joined.
    if (getInstances(State.BOOTING).isEmpty()) {
      deficitMb.accept((double) (rootMetrics.getPendingMB() - rootMetrics.getAvailableMB()));
      if (deficitMb.getCount() >= policy.cooldownSeconds()) {
        resizeCluster(deficitMb.getAverage() / nodeMemoryMb);
        deficitMb = new DoubleSummaryStatistics();
      }
    }
  }

  private void completeTransition(Instance instance) {
    double elapsedSeconds = loop.getElapsedSeconds() - instance.stateSinceSeconds;
    if (instance.state == State.BOOTING && elapsedSeconds >= policy.bootSeconds()) {
      instance.machine.joinCluster();
      setState(instance, State.RUNNING);
    } else if (instance.state == State.DECOMMISSIONING
        && (!instance.machine.hasContainers()
            || elapsedSeconds >= policy.decommissionTimeoutSeconds())) {
      instance.machine.completeDecommissioning();
      setState(instance, State.OFF);
    }
  }

  /**
   * A scale-down decommissions the nodes with the highest indexes. A scale-up recommissions nodes
   * before it requests new ones.
   */
  private void resizeCluster(double deficitNodes) {
    List<Instance> running = getInstances(State.RUNNING);
    int targetCount = policy.computeTargetNodeCount(running.size(), deficitNodes);
    if (targetCount <= running.size()) {
      for (Instance instance : running.subList(targetCount, running.size())) {
        instance.machine.startDecommissioning();
        setState(instance, State.DECOMMISSIONING);
      }
      return;
    }
    List<Instance> candidates = new ArrayList<>(getInstances(State.DECOMMISSIONING));
    candidates.addAll(getInstances(State.OFF));
    for (Instance instance : candidates.subList(0, targetCount - running.size())) {
      if (instance.state == State.DECOMMISSIONING) {
        instance.machine.recommission();
        setState(instance, State.RUNNING);
      } else {
        setState(instance, State.BOOTING);
      }
    }
  }

  private void setState(Instance instance, State state) {
    instance.state = state;
    instance.stateSinceSeconds = loop.getElapsedSeconds();
  }

  private List<Instance> getInstances(State state) {
    return instances.stream().filter(instance -> instance.state == state).toList();
  }
}
