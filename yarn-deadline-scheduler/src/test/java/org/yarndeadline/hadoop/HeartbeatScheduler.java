package org.yarndeadline.hadoop;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.api.records.SchedulingRequest;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.Allocation;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ContainerUpdates;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.util.Clock;
import org.apache.hadoop.yarn.util.SystemClock;
import org.yarndeadline.DeadlineScheduler;
import org.yarndeadline.settings.SettingKeys;

/**
 * A scheduler with the timing that Hadoop's tests expect: each heartbeat triggers a round that sees
 * only that node. The clock advances only on heartbeats, so every other node is skipped as
 * unresponsive. The round's commits stop at CapacityScheduler's limit of off-switch containers per
 * heartbeat.
 */
public final class HeartbeatScheduler extends DeadlineScheduler {
  private final AtomicLong lastHeartbeatMs = new AtomicLong(System.currentTimeMillis());
  private final ThreadLocal<Long> offSwitchLimit = new ThreadLocal<>();

  @Override
  public void serviceInit(Configuration conf) throws Exception {
    super.serviceInit(withInlineRounds(conf));
  }

  @Override
  public void reinitialize(Configuration conf, RMContext context) throws IOException {
    super.reinitialize(withInlineRounds(conf), context);
  }

  @Override
  protected void nodeUpdate(RMNode node) {
    // Some tests never start their ResourceManager, and CapacityScheduler's allocator is only
    // disabled at start.
    if (isInState(STATE.INITED)) {
      start();
    }
    lastHeartbeatMs.updateAndGet(last -> Math.max(last + 1, System.currentTimeMillis()));
    offSwitchLimit.set(
        getOffSwitchAllocationCount() + getConfiguration().getOffSwitchPerHeartbeatLimit());
    try {
      super.nodeUpdate(node);
    } finally {
      offSwitchLimit.remove();
    }
  }

  /**
   * Simulates the next call of a real AM, which follows within a second and acknowledges the
   * allocated containers.
   */
  @Override
  public Allocation allocate(
      ApplicationAttemptId attempt,
      List<ResourceRequest> requests,
      List<SchedulingRequest> constraints,
      List<ContainerId> releases,
      List<String> blacklistAdditions,
      List<String> blacklistRemovals,
      ContainerUpdates updates) {
    Allocation allocation =
        super.allocate(
            attempt,
            requests,
            constraints,
            releases,
            blacklistAdditions,
            blacklistRemovals,
            updates);
    if (!requests.isEmpty() && !allocation.getContainers().isEmpty()) {
      super.allocate(attempt, List.of(), null, List.of(), null, null, new ContainerUpdates());
    }
    return allocation;
  }

  /**
   * Returns null once the off-switch limit is reached, because commit drops allocations for an
   * unknown node.
   */
  @Override
  public FiCaSchedulerNode getNode(NodeId id) {
    Long limit = offSwitchLimit.get();
    return limit != null && getOffSwitchAllocationCount() >= limit ? null : super.getNode(id);
  }

  @Override
  public long getSkipNodeInterval() {
    return 0;
  }

  @Override
  public Clock getClock() {
    return super.getClock() instanceof SystemClock ? lastHeartbeatMs::get : super.getClock();
  }

  private long getOffSwitchAllocationCount() {
    return getRootQueueMetrics().getAggregateOffSwitchContainersAllocated();
  }

  private static Configuration withInlineRounds(Configuration conf) {
    conf.set(SettingKeys.PREFIX + "round.inline", "true");
    conf.set(SettingKeys.PREFIX + "round.interval", "0s");
    conf.set(SettingKeys.PREFIX + "history.path", "none");
    conf.set(SettingKeys.PREFIX + "placement.max-wait", "0s");
    return conf;
  }
}
