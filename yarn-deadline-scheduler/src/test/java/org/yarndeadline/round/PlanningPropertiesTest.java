package org.yarndeadline.round;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.yarndeadline.model.AllocationPlan;
import org.yarndeadline.model.ContainerAllocation;
import org.yarndeadline.model.Deferral;
import org.yarndeadline.model.NodeReservation;
import org.yarndeadline.model.Resources;
import org.yarndeadline.round.ModelCluster.ModelJob;
import org.yarndeadline.round.ModelCluster.ModelNode;
import org.yarndeadline.round.ModelCluster.QueueConfig;

class PlanningPropertiesTest {
  private static final int SEED_COUNT = 60;
  private static final int JOB_COUNT = 12;

  private static final int MAX_IDLE_SECONDS = 15;

  /** Long enough for several consecutive scheduling delays, and for a node reservation to stall. */
  private static final int STEADY_STATE_SECONDS = 100;

  /**
   * Runs until every job has finished, passing each allocation to {@code checker} before it is
   * applied.
   */
  private static List<String> runToCompletion(
      ModelCluster cluster, Consumer<ContainerAllocation> checker) {
    List<String> log = new ArrayList<>();
    for (int second = 0;
        cluster.jobs.size() < JOB_COUNT
            || cluster.jobs.stream().anyMatch(job -> job.pendingTasks > 0);
        second++) {
      assertThat(second).as("seconds until every job has ended").isLessThan(5_000);
      cluster.advanceOneSecond();
      if (cluster.jobs.size() < JOB_COUNT && cluster.random.nextBoolean()) {
        cluster.addJob();
      }
      AllocationPlan plan = cluster.planRound();
      for (ContainerAllocation allocation : plan.allocations()) {
        checker.accept(allocation);
        cluster.applyAllocation(allocation);
        log.add(second + " " + allocation.job().id() + " " + allocation.node().id());
      }
      log.add(plan.nodeReservations().toString());
    }
    return log;
  }

  private static boolean fitsUnderMaximums(ModelCluster cluster, ModelJob job) {
    return Stream.of(job.queueConfig, cluster.parent)
        .filter(queueConfig -> job.queueConfig.path().startsWith(queueConfig.path()))
        .allMatch(queueConfig ->
            cluster
                .getUsed(queueConfig.path(), job.partition)
                .plus(job.size)
                .fitsIn(cluster.getPartitionTotal(job.partition).times(queueConfig.maximum())));
  }

  /**
   * Positive while the user is under the limit, by dominant share. At zero, one more is allowed.
   */
  private static double computeUserHeadroom(ModelCluster cluster, ModelJob job) {
    QueueConfig queueConfig = job.queueConfig;
    Resources total = cluster.getPartitionTotal(job.partition);
    Resources guarantee = total.times(queueConfig.guarantee());
    Resources capacity =
        guarantee.shareOf(total) < ModelCluster.MINIMUM_ALLOCATION.shareOf(total)
            ? ModelCluster.MINIMUM_ALLOCATION
            : guarantee;
    Resources limit =
        queueConfig.userLimitFactor() < 0 ? total : capacity.times(queueConfig.userLimitFactor());
    Resources used =
        cluster.getUsed(container ->
            container.modelJob().queueConfig.equals(queueConfig)
                && container.modelJob().partition.equals(job.partition)
                && container.modelJob().spec.user().equals(job.spec.user()));
    // CapacityScheduler compares by shares of the whole cluster, whatever the partition.
    return limit.roundedUpTo(ModelCluster.MINIMUM_ALLOCATION).shareOf(cluster.getClusterTotal())
        - used.shareOf(cluster.getClusterTotal());
  }

  private static boolean couldRunOn(ModelCluster cluster, ModelJob job, ModelNode modelNode) {
    return job.pendingTasks > 0
        && modelNode.partition().equals(job.partition)
        && job.allowedOn(modelNode.node()) > 0
        && job.size.fitsIn(cluster.getFree(modelNode))
        && fitsUnderMaximums(cluster, job);
  }

  @Test
  void noLimitOrHardConstraintIsViolatedAndEveryJobFinishes() {
    for (int seed = 0; seed < SEED_COUNT; seed++) {
      ModelCluster cluster = new ModelCluster(seed);
      int currentSeed = seed;
      runToCompletion(
          cluster, allocation -> assertConstraintsHold(cluster, allocation, currentSeed));
    }
  }

  @Test
  void noLimitOrHardConstraintIsViolatedOnLargeCluster() {
    for (int seed = 0; seed < 4; seed++) {
      ModelCluster cluster = new ModelCluster(seed, 400);
      IntStream.range(0, JOB_COUNT).forEach(_ -> cluster.addJob().pendingTasks *= 30);
      for (int second = 0; second < 8; second++) {
        cluster.advanceOneSecond();
        for (ContainerAllocation allocation : cluster.planRound().allocations()) {
          assertConstraintsHold(cluster, allocation, seed);
          cluster.applyAllocation(allocation);
        }
      }
      assertThat(cluster.running).as("seed %d", seed).hasSizeGreaterThan(200);
    }
  }

  private static void assertConstraintsHold(
      ModelCluster cluster, ContainerAllocation allocation, int seed) {
    ModelJob job = cluster.getModelJob(allocation);
    assertThat(couldRunOn(cluster, job, cluster.getModelNode(allocation)))
        .as("seed %d", seed)
        .isTrue();
    assertThat(computeUserHeadroom(cluster, job)).as("seed %d", seed).isNotNegative();
  }

  @Test
  void equalInputGivesAnEqualPlan() {
    for (int seed = 0; seed < SEED_COUNT / 4; seed++) {
      assertThat(runToCompletion(new ModelCluster(seed), allocation -> {}))
          .isEqualTo(runToCompletion(new ModelCluster(seed), allocation -> {}));
    }
  }

  @Test
  void noUnreservedResourcesStayIdleWhileATaskCouldUseThem() {
    for (int seed = 0; seed < SEED_COUNT; seed++) {
      ModelCluster cluster = new ModelCluster(seed);
      IntStream.range(0, JOB_COUNT).forEach(_ -> cluster.addJob().taskSeconds = 100_000);
      int idleSeconds = 0;
      for (int second = 0; second < STEADY_STATE_SECONDS; second++) {
        cluster.advanceOneSecond();
        AllocationPlan plan = cluster.planRound();
        plan.allocations().forEach(cluster::applyAllocation);
        idleSeconds =
            plan.allocations().isEmpty() && hasUsableIdleResources(cluster, plan)
                ? idleSeconds + 1
                : 0;
        assertThat(idleSeconds).as("seed %d", seed).isLessThanOrEqualTo(MAX_IDLE_SECONDS);
      }
    }
  }

  private static boolean hasUsableIdleResources(ModelCluster cluster, AllocationPlan plan) {
    Set<String> reservedNodeIds =
        plan.nodeReservations().stream().map(NodeReservation::nodeId).collect(Collectors.toSet());
    plan.nodeReservations().forEach(cluster::addReservationUsage);
    boolean wasted = false;
    for (ModelJob job : cluster.jobs) {
      // Headroom may be reserved only for a container that waits under a maximum.
      Deferral deferral = plan.deferrals().get(job.spec.id());
      boolean reservingUnderMaximum =
          deferral != null
              && cluster.jobs.stream()
                  .anyMatch(owner ->
                      owner.spec.id().equals(deferral.ownerId())
                          && owner.pendingTasks > 0
                          && !fitsUnderMaximums(cluster, owner));
      wasted |=
          !reservingUnderMaximum
              && job.pendingTasks > 0
              && computeUserHeadroom(cluster, job) > 0
              && cluster.modelNodes.stream()
                  .anyMatch(modelNode ->
                      !reservedNodeIds.contains(modelNode.node().id())
                          && couldRunOn(cluster, job, modelNode));
    }
    cluster.running.removeIf(container -> container.task() == null);
    return wasted;
  }

  @Test
  void singleUserFillsIdleClusterUpToCapacitySchedulerLimits() {
    for (int seed = 0; seed < SEED_COUNT; seed++) {
      ModelCluster cluster = new ModelCluster(seed);
      ModelJob job = cluster.addJob();
      job.pendingTasks = 1_000;
      job.taskSeconds = 100_000;
      runToSteadyState(cluster);
      boolean hasAvailableResources =
          cluster.modelNodes.stream().anyMatch(modelNode -> couldRunOn(cluster, job, modelNode));
      assertThat(hasAvailableResources && computeUserHeadroom(cluster, job) > 0)
          .as("seed %d", seed)
          .isFalse();
    }
  }

  private static void runToSteadyState(ModelCluster cluster) {
    for (int second = 0; second < STEADY_STATE_SECONDS; second++) {
      cluster.advanceOneSecond();
      cluster.planRound().allocations().forEach(cluster::applyAllocation);
    }
  }
}
