package org.yarndeadline.sites;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.NodeLabel;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.util.ControlledClock;
import org.yarndeadline.testing.LoopbackRacks;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testkit.rm.VirtualNode;
import org.yarndeadline.testkit.rm.VirtualResourceManager;

/** A simulation of one site on one scheduler. */
final class SiteRun implements AutoCloseable {
  /** The heartbeat interval of nodes and AMs. */
  static final int TICK_SECONDS = 3;

  private static final int RUN_SECONDS = 1_800;
  private static final Instant START = Instant.parse("2027-01-04T09:00:00Z");

  private final Site site;
  private final ControlledClock clock = new ControlledClock();
  private final VirtualResourceManager rm;
  private final Map<String, VirtualNode> nodes = new LinkedHashMap<>();
  private final List<SiteJob> jobs = new ArrayList<>();
  private final List<SiteJob> liveJobs = new ArrayList<>();
  private int nowSeconds;

  SiteRun(Site site, Class<? extends CapacityScheduler> scheduler, String... settings)
      throws Exception {
    this.site = site;
    YarnConfiguration conf =
        TestCluster.createConfiguration(
            YarnConfiguration.RM_SCHEDULER + "=" + scheduler.getName(),
            YarnConfiguration.RM_NM_HEARTBEAT_INTERVAL_MS + "=" + TICK_SECONDS * 1000,
            "yarn.scheduler.capacity.schedule-asynchronously.enable=false",
            "yarn.scheduler.capacity.per-node-heartbeat.maximum-offswitch-assignments=100");
    TestCluster.applySettings(conf, site.settings().toArray(String[]::new));
    TestCluster.applySettings(conf, settings);
    clock.setTime(START.toEpochMilli());
    Map<String, String> values = new HashMap<>();
    conf.forEach(entry -> values.put(entry.getKey(), entry.getValue()));
    rm = new VirtualResourceManager(values, clock, _ -> {});
    for (Site.NodeSpec node : site.nodes()) {
      addNode(node);
    }
  }

  /**
   * Runs until all jobs have ended or {@code RUN_SECONDS} have elapsed, and calls {@code afterTick}
   * after each tick's rounds.
   */
  void runToCompletion(Runnable afterTick) throws YarnException {
    while (nowSeconds < RUN_SECONDS && (jobs.size() < site.jobs().size() || !liveJobs.isEmpty())) {
      nowSeconds += TICK_SECONDS;
      clock.tickSec(TICK_SECONDS);
      resizeNodes();
      while (jobs.size() < site.jobs().size()
          && site.jobs().get(jobs.size()).submitSeconds() <= nowSeconds) {
        jobs.add(new SiteJob(jobs.size() + 1, site.jobs().get(jobs.size()), rm));
        liveJobs.add(jobs.getLast());
      }
      liveJobs.stream().filter(job -> !job.hasEnded()).forEach(job -> job.runTick(nowSeconds));
      liveJobs.removeIf(SiteJob::hasEnded);
      rm.drainEvents();
      nodes.values().forEach(rm::sendNodeHeartbeat);
      afterTick.run();
    }
  }

  /** Returns the seconds since the start of the run. */
  int getNowSeconds() {
    return nowSeconds;
  }

  CapacityScheduler getScheduler() {
    return (CapacityScheduler) rm.getScheduler();
  }

  /** Returns all submitted jobs, oldest first. */
  List<SiteJob> getJobs() {
    return jobs;
  }

  List<SiteJob> getLiveJobs() {
    return liveJobs;
  }

  SiteJob getJob(ApplicationId id) {
    return jobs.get(id.getId() - 1);
  }

  @Override
  public void close() {
    rm.close();
  }

  private void addNode(Site.NodeSpec spec) {
    Resource size = spec.size().toResource();
    VirtualNode node =
        rm.createNode(spec.host(), LoopbackRacks.resolveRack(spec.host()), size, size, _ -> {});
    if (!spec.label().isEmpty()) {
      rm.addToPartition(
          NodeLabel.newInstance(spec.label(), site.labelIsExclusive()), List.of(node));
    }
    rm.addNode(node);
    nodes.put(spec.host(), node);
  }

  private void resizeNodes() {
    for (Site.Resize resize : site.resizes()) {
      if (Math.ceilDiv(resize.timeSeconds(), TICK_SECONDS) * TICK_SECONDS == nowSeconds) {
        rm.resizeNode(nodes.get(resize.host()), resize.size().toResource());
      }
    }
  }
}
