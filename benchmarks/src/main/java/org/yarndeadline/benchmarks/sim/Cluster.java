package org.yarndeadline.benchmarks.sim;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.yarndeadline.benchmarks.workload.AutoscalingPolicy;
import org.yarndeadline.benchmarks.workload.ClusterSpec;
import org.yarndeadline.benchmarks.workload.JobKind;
import org.yarndeadline.benchmarks.workload.RandomStream;
import org.yarndeadline.benchmarks.workload.Workload;
import org.yarndeadline.testkit.rm.VirtualResourceManager;

/** The machines of a simulation, with their failures and external load. */
final class Cluster {
  /** The mean time to repair, as for a reboot or a transient health check failure. */
  private static final double MEAN_REPAIR_SECONDS = 300;

  /** External load is active half of the time, in periods of this mean duration. */
  private static final double MEAN_LOAD_PERIOD_SECONDS = 240;

  // The range of external CPU demand in a loaded period, as a multiple of the machine's core count.
  private static final double MIN_EXTERNAL_LOAD = 0.5;
  private static final double MAX_EXTERNAL_LOAD = 1.5;

  final Network network;
  private final EventLoop loop;
  private final ClusterSpec spec;
  private final List<Machine> machines = new ArrayList<>();
  private final Map<String, Machine> byHost = new HashMap<>();
  private final Consumer<Machine> onFailure;
  private long minRequestMb = 1;

  Cluster(
      Workload workload,
      EventLoop loop,
      VirtualResourceManager rm,
      HeartbeatMode heartbeats,
      Consumer<ContainerId> onKill,
      Consumer<Machine> onFailure) {
    this.loop = loop;
    this.onFailure = onFailure;
    spec = workload.cluster();
    network = new Network(workload, loop);
    if (heartbeats == HeartbeatMode.ON_DEMAND) {
      loop.schedulePeriodic(
          JobKind.HEARTBEAT_SECONDS / 2,
          () ->
              minRequestMb =
                  requireNonNullElse(
                      rm.countPendingRequestsBySize().ceilingKey(0L), Long.MAX_VALUE));
    }
    var random = new RandomStream(workload.seed(), "cluster");
    AutoscalingPolicy autoscaling = workload.autoscaling();
    int machineCount = autoscaling == null ? spec.nodes() : autoscaling.maxNodes();
    for (double speed : spec.withNodes(machineCount).generateSpeeds(workload.variant(), random)) {
      var machine = new Machine(machines.size(), speed, spec, loop, rm, heartbeats, onKill);
      machines.add(machine);
      byHost.put(machine.node.getHostName(), machine);
      if (machine.index < spec.nodes()) {
        machine.joinCluster();
      }
      double intervalSeconds = JobKind.HEARTBEAT_SECONDS;
      loop.schedule(
          random.nextDouble(0, intervalSeconds),
          () -> {
            machine.sendPeriodicHeartbeat(minRequestMb);
            loop.schedulePeriodic(
                intervalSeconds, () -> machine.sendPeriodicHeartbeat(minRequestMb));
          });
      if (spec.failuresPerNodeHour() > 0) {
        scheduleFailure(machine, new RandomStream(workload.seed(), "failures " + machine.index));
      }
      double loadedFraction = spec.outsideLoadShare();
      if ((int) ((machine.index + 1) * loadedFraction) > (int) (machine.index * loadedFraction)) {
        var loadRandom = new RandomStream(workload.seed(), "outside load " + machine.index);
        startLoadPeriod(machine, loadRandom.nextBoolean(0.5), loadRandom);
      }
    }
  }

  List<Machine> getMachines() {
    return machines;
  }

  Machine getMachine(Container container) {
    return requireNonNull(byHost.get(container.getNodeId().getHost()));
  }

  private void scheduleFailure(Machine machine, RandomStream random) {
    loop.schedule(
        random.nextExponential(3600 / spec.failuresPerNodeHour()),
        () -> {
          machine.fail();
          onFailure.accept(machine);
          loop.schedule(
              random.nextExponential(MEAN_REPAIR_SECONDS),
              () -> {
                machine.joinCluster();
                scheduleFailure(machine, random);
              });
        });
  }

  /** Alternates loaded and unloaded periods. */
  private void startLoadPeriod(Machine machine, boolean loaded, RandomStream random) {
    machine.processor.setExternalCores(
        loaded ? spec.nodeCores() * random.nextDouble(MIN_EXTERNAL_LOAD, MAX_EXTERNAL_LOAD) : 0);
    loop.schedule(
        random.nextExponential(MEAN_LOAD_PERIOD_SECONDS),
        () -> startLoadPeriod(machine, !loaded, random));
  }
}
