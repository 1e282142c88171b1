package org.yarndeadline.faults;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.yarn.api.protocolrecords.MoveApplicationAcrossQueuesRequest;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.yarndeadline.preschedule.order.Policies;
import org.yarndeadline.testing.TestJob;

/**
 * Runs disruptions in shuffled order without replacement, so that even a short run covers every
 * type.
 */
final class ChaosScheduler {
  static final int NODE_GB = 24;

  private static final List<String> INJECTION_POINTS =
      List.of(
          "yarn.index.ClusterState", "yarn.index.DemandReader", "place.", "yarn.commit.Committer");

  /**
   * Maximum duration of a disruption: long enough for a recurring exception to trigger fallback to
   * CapacityScheduler's allocator.
   */
  private static final int MAX_STEPS = 4;

  /** Starts a disruption, and returns the action that ends it. */
  private interface Disruption {
    LiveCluster.Action start() throws Exception;
  }

  private static final LiveCluster.Action NO_RECOVERY = () -> {};

  private final LiveCluster cluster;
  private final Random random;
  private final List<Disruption> disruptions =
      List.of(
          this::expireNode,
          this::restartNodeManager,
          this::shrinkNode,
          this::relabelNode,
          this::killRandomJob,
          this::moveJob,
          this::stepClock,
          this::failRounds,
          this::refreshWithValidSettings,
          this::refreshWithInvalidSettings,
          this::enableWatchMode,
          this::requestMaxContainerCount,
          this::requestWithManyIds);
  private final Deque<Disruption> pendingDisruptions = new ArrayDeque<>();
  private final Set<LiveJob> killedJobs = new HashSet<>();
  private final AtomicLong injectedFaultCount = new AtomicLong();
  private LiveCluster.Action recoveryAction = NO_RECOVERY;
  private int remainingSteps;
  private int disruptionCount;

  ChaosScheduler(LiveCluster cluster, Random random) {
    this.cluster = cluster;
    this.random = random;
  }

  void runStep() throws Exception {
    if (--remainingSteps > 0) {
      return;
    }
    endDisruption();
    if (pendingDisruptions.isEmpty()) {
      List<Disruption> shuffled = new ArrayList<>(disruptions);
      Collections.shuffle(shuffled, random);
      pendingDisruptions.addAll(shuffled);
    }
    recoveryAction = pendingDisruptions.remove().start();
    remainingSteps = 1 + random.nextInt(MAX_STEPS);
    disruptionCount++;
  }

  void endDisruption() throws Exception {
    recoveryAction.run();
    recoveryAction = NO_RECOVERY;
  }

  int getDisruptionCount() {
    return disruptionCount;
  }

  boolean hasRunEveryDisruption() {
    return disruptionCount >= disruptions.size();
  }

  long getInjectedFaultCount() {
    return injectedFaultCount.get();
  }

  /**
   * Returns whether this class killed {@code job}, and removes the entry so that the job is not
   * retained.
   */
  boolean consumeKilledFlag(LiveJob job) {
    return killedJobs.remove(job);
  }

  private LiveCluster.Action expireNode() {
    LiveNode node = pickRandom(cluster.getNodes());
    cluster.expireNode(node);
    return () -> cluster.addNode(node.id.getHost(), NODE_GB);
  }

  private LiveCluster.Action restartNodeManager() throws Exception {
    LiveNode node = pickRandom(cluster.getNodes());
    node.simulateCrash();
    node.register(cluster.getResourceManager());
    cluster.getResourceManager().drainEvents();
    return NO_RECOVERY;
  }

  private LiveCluster.Action shrinkNode() {
    LiveNode node = pickRandom(cluster.getNodes());
    cluster.resizeNode(node, random.nextInt(NODE_GB));
    return () -> cluster.resizeNode(node, NODE_GB);
  }

  private LiveCluster.Action relabelNode() throws IOException {
    LiveNode node = pickRandom(cluster.getNodes());
    cluster.setNodeLabels(node, Set.of(LiveCluster.LABEL));
    return () -> cluster.setNodeLabels(node, Set.of());
  }

  private LiveCluster.Action killRandomJob() throws Exception {
    killJob(pickRandom(cluster.getActiveJobs()));
    return NO_RECOVERY;
  }

  private LiveCluster.Action moveJob() throws YarnException {
    LiveJob job = pickRandom(cluster.getActiveJobs());
    if (job.isRunning() && job.getRemainingTaskCount() > 0) {
      String targetQueue = job.getApp().getQueue().endsWith("a") ? "root.b" : "root.a";
      try {
        cluster
            .getResourceManager()
            .getClientRMService()
            .moveApplicationAcrossQueues(
                MoveApplicationAcrossQueuesRequest.newInstance(job.id, targetQueue));
      } catch (YarnException exception) {
        // Its AM's node has just been lost, or it has just been killed.
        cluster.getResourceManager().drainEvents();
        if (job.isRunning()) {
          throw exception;
        }
      }
    }
    return NO_RECOVERY;
  }

  private LiveCluster.Action stepClock() {
    Duration clockOffset = Duration.ofMinutes(random.nextInt(-1_000, 1_000));
    cluster.faultInjector.stepClock(clockOffset);
    return () -> cluster.faultInjector.stepClock(clockOffset.negated());
  }

  private LiveCluster.Action failRounds() {
    boolean throwError = random.nextBoolean();
    cluster.faultInjector.enableInjection(
        pickRandom(INJECTION_POINTS),
        () -> {
          injectedFaultCount.incrementAndGet();
          if (throwError) {
            throw new OutOfMemoryError("thrown by the soak");
          }
          throw new IllegalStateException("thrown by the soak");
        });
    return cluster.faultInjector::disableInjection;
  }

  private LiveCluster.Action refreshWithValidSettings() throws IOException {
    int capacityPercent = random.nextInt(30, 70);
    cluster.refreshSettings(
        "root.a.capacity=" + capacityPercent,
        "root.b.capacity=" + (100 - capacityPercent),
        "deadline.root.b.policy=" + pickRandom(List.copyOf(new TreeSet<>(Policies.getNames()))),
        "deadline.placement.solver=" + pickRandom(List.of("flow", "flow", "greedy")));
    return NO_RECOVERY;
  }

  private LiveCluster.Action enableWatchMode() throws IOException {
    cluster.refreshSettings("deadline.mode=watch");
    return () -> cluster.refreshSettings("deadline.mode=schedule");
  }

  private LiveCluster.Action refreshWithInvalidSettings() {
    assertThatThrownBy(() -> cluster.refreshSettings("deadline.root.c.policy=stock"))
        .hasMessageContaining("root.c");
    return NO_RECOVERY;
  }

  private LiveCluster.Action requestMaxContainerCount() throws Exception {
    LiveJob job = pickRandom(cluster.getActiveJobs());
    if (job.getRemainingTaskCount() > 0) {
      job.requestTasks(Integer.MAX_VALUE);
    }
    return () -> killJob(job);
  }

  private LiveCluster.Action requestWithManyIds() throws Exception {
    LiveJob job = pickRandom(cluster.getActiveJobs());
    List<ResourceRequest> requests = new ArrayList<>();
    for (int id = 1; id <= 3_000; id++) {
      requests.add(
          TestJob.createRequest(
              ResourceRequest.ANY, TestJob.MAP_PRIORITY, 1, random.nextInt(-1, 10)));
      requests.get(id - 1).setAllocationRequestId(id);
    }
    if (job.isRunning()) {
      cluster.callAsAm(job, () -> job.sendRequests(requests));
    }
    return () -> killJob(job);
  }

  private void killJob(LiveJob job) throws Exception {
    if (!job.hasEnded()) {
      killedJobs.add(job);
      cluster.getResourceManager().killApp(job.id);
      // Waits until the kill is persisted; otherwise a restart would recover the job.
      LiveCluster.waitUntil(() -> job.hasEnded() || job.getApp().isAppFinalStateStored());
    }
  }

  private <T> T pickRandom(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
