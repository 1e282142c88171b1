package org.yarndeadline;

import static org.apache.hadoop.yarn.api.records.ResourceRequest.ANY;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.hadoop.yarn.server.resourcemanager.MockNM;
import org.apache.hadoop.yarn.server.resourcemanager.MockRMAppSubmissionData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.yarndeadline.testing.ClusterTestBase;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testing.TestJob;

/** Jobs tagged {@code gang=N}, their reservations, and what may be backfilled. */
class GangTest extends ClusterTestBase {

  private MockRMAppSubmissionData.Builder createRigidJob(String... tags) throws Exception {
    return cluster.newJob(tags).withAppType("YARN");
  }

  private TestJob startAndRequest(int count, MockRMAppSubmissionData.Builder job) throws Exception {
    TestJob started = cluster.startJob(job);
    started.requestContainers(count, 1);
    cluster.runFor(2);
    return started;
  }

  private static void completeJob(TestJob job) throws Exception {
    job.finishContainers(job.getRunningContainers().size());
    job.completeSuccessfully();
  }

  /**
   * Uses gangs of mixed container counts and sizes, whose AMs send requests as soon as they
   * register.
   */
  @ParameterizedTest
  @ValueSource(strings = {"deadline", "ect", "largest-area", "urgency", "stock"})
  void gangsAreAllocatedAtomicallyAndAllFinish(String policy) throws Exception {
    cluster = new TestCluster("deadline.root.policy=" + policy, "deadline.root.reserve-after=10s");
    cluster.addNodes(3, 4);
    Random random = new Random(policy.hashCode());
    record GangSpec(int containerCount, int gb) {}
    // Each of the first three gangs fits only while a single AM is running.
    List<GangSpec> gangSpecs = new ArrayList<>(List.of(new GangSpec(11, 1), new GangSpec(11, 1)));
    gangSpecs.addAll(
        List.of(new GangSpec(2, 4), new GangSpec(5, 2), new GangSpec(3, 1), new GangSpec(2, 3)));
    Map<TestJob, GangSpec> unfinished = new HashMap<>();
    List<TestJob> jobs = new ArrayList<>();
    for (GangSpec gangSpec : gangSpecs) {
      jobs.add(cluster.submitJob(createRigidJob("gang=" + gangSpec.containerCount())));
      unfinished.put(jobs.get(jobs.size() - 1), gangSpec);
    }
    List<TestJob> jobsWithoutRequests = new ArrayList<>(jobs);
    for (int second = 0; second < 120 && !unfinished.isEmpty(); second++) {
      cluster.runFor(1);
      for (TestJob job : jobs) {
        GangSpec gangSpec = unfinished.get(job);
        if (gangSpec == null || !job.isRunning()) {
          continue;
        }
        assertThat(job.getRunningContainers().size()).isIn(0, gangSpec.containerCount());
        if (jobsWithoutRequests.remove(job)) {
          job.requestContainers(gangSpec.containerCount(), gangSpec.gb());
        } else if (!job.getRunningContainers().isEmpty() && random.nextBoolean()) {
          completeJob(job);
          unfinished.remove(job);
        }
      }
    }
    assertThat(unfinished).isEmpty();
  }

  @Test
  void backfillsOnlyContainersEndingInTimeOrUsingUnreservedCapacity() throws Exception {
    cluster = new TestCluster("deadline.root.policy=stock");
    cluster.addNodes(4, 5);
    TestJob running = startAndRequest(8, createRigidJob("runtime=100s"));
    TestJob gang = cluster.startJob(createRigidJob("gang=15"));
    TestJob longJob = cluster.startJob(createRigidJob("runtime=1h"));
    TestJob unknown = cluster.startJob(createRigidJob());
    TestJob shortJob = cluster.startJob(createRigidJob("runtime=20s"));
    gang.requestContainers(14, 1);
    cluster.runFor(2);
    longJob.requestContainers(5, 1);
    unknown.requestContainers(5, 1);
    shortJob.requestContainers(5, 1);
    cluster.runFor(3);
    assertThat(gang.getRunningContainers()).isEmpty();
    // Of 20 GB, the gang and the four AMs that will still be running leave 2 GB.
    assertThat(longJob.getRunningContainers()).hasSize(2);
    assertThat(unknown.getRunningContainers()).isEmpty();
    assertThat(shortJob.getRunningContainers()).hasSize(5);

    completeJob(shortJob);
    cluster.runFor(3);
    assertThat(cluster.getFreeGb()).isEqualTo(6);
    cluster.runFor(10);
    assertThat(unknown.getApp().getDiagnostics().toString())
        .contains("reserved for the gang of " + gang.getApp().getApplicationId());
    running.finishContainers(8);
    cluster.runFor(2);
    assertThat(gang.getRunningContainers()).hasSize(14);
  }

  @Test
  void infeasibleGangBlocksNoOtherJob() throws Exception {
    cluster = new TestCluster("deadline.root.policy=stock");
    cluster.addNodes(2, 5);
    TestJob infeasible = startAndRequest(50, createRigidJob("gang=50"));
    TestJob feasible = startAndRequest(4, createRigidJob("gang=4"));
    TestJob elastic = startAndRequest(10, cluster.newJob());
    assertThat(infeasible.getRunningContainers()).isEmpty();
    assertThat(feasible.getRunningContainers()).hasSize(4);
    assertThat(elastic.getRunningContainers()).hasSize(3);
  }

  @Test
  void containersBeyondGangSizeAreAllocatedIndividually() throws Exception {
    cluster = new TestCluster();
    cluster.addNodes(2, 4);
    assertThat(startAndRequest(20, createRigidJob("gang=4")).getRunningContainers()).hasSize(7);
  }

  @Test
  void mixedSizeGangIsAllocatedAtomicallyAndRespectsBlacklist() throws Exception {
    cluster = new TestCluster();
    List<MockNM> nodes = cluster.addNodes(3, 6);
    TestJob filler = startAndRequest(12, cluster.newJob());
    TestJob gang = cluster.startJob(createRigidJob("gang=4"));
    String blacklistedHost = nodes.get(0).getNodeId().getHost();
    gang.addToBlacklist(blacklistedHost);
    gang.requestContainers(
        List.of(TestJob.createRequest(ANY, 1, 3, 1), TestJob.createRequest(ANY, 2, 2, 3)));
    while (!filler.getRunningContainers().isEmpty()) {
      filler.finishContainers(1);
      cluster.runFor(1);
      assertThat(gang.getRunningContainers().size()).isIn(0, 4);
    }
    assertThat(gang.getRunningContainers())
        .hasSize(4)
        .noneMatch(container -> container.getNodeId().getHost().equals(blacklistedHost));
  }

  @Test
  void gangWaitsUntilItFitsUserLimit() throws Exception {
    cluster = createUserLimitedTwoQueueCluster("deadline.root.policy=stock");
    cluster.addNodes(4, 5);
    TestJob first = startAndRequest(4, createRigidJob("runtime=1m"));
    TestJob gang = startAndRequest(7, createRigidJob("gang=7"));
    TestJob later = startAndRequest(10, createRigidJob());
    TestJob otherQueueJob = startAndRequest(9, createRigidJob().withQueue("etl"));
    assertThat(gang.getRunningContainers()).isEmpty();
    // The user limit of 10 GB, plus one container over it, leaves 1 GB after three AMs and the
    // gang.
    assertThat(later.getRunningContainers()).hasSize(1);
    assertThat(otherQueueJob.getRunningContainers()).hasSize(9);
    completeJob(first);
    cluster.runFor(2);
    assertThat(gang.getRunningContainers()).hasSize(7);
  }

  @Test
  void reservationDoesNotBlockQueueUnderItsGuarantee() throws Exception {
    cluster = createTwoQueueCluster();
    cluster.addNodes(4, 5);
    TestJob running = startAndRequest(3, createRigidJob("runtime=1m").withQueue("etl"));
    TestJob gang = startAndRequest(17, createRigidJob("gang=17"));
    running.requestContainers(20, 1);
    cluster.runFor(3);
    assertThat(gang.getRunningContainers()).isEmpty();
    assertThat(running.getRunningContainers().size()).isGreaterThanOrEqualTo(9);
  }

  @Test
  void reservationBlockedByNonTerminatingJobTimesOut() throws Exception {
    cluster = new TestCluster("deadline.root.policy=largest-area", "deadline.root.reserve-after=0");
    cluster.addNodes(1, 12);
    startAndRequest(4, createRigidJob("runtime=10s"));
    TestJob gang = cluster.startJob(createRigidJob("gang=9"));
    TestJob other = cluster.startJob(createRigidJob());
    gang.requestContainers(9, 1);
    other.requestContainers(3, 1);
    cluster.runFor(60);
    assertThat(other.getRunningContainers()).isEmpty();
    cluster.runFor(260);
    assertThat(other.getRunningContainers()).hasSize(3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"root.default.maximum-capacity=50", "root.default.user-limit-factor=0.9"})
  void statusReportsQueueWhoseLimitBlocksGang(String limit) throws Exception {
    cluster = createTwoQueueCluster(limit);
    cluster.addNodes(4, 5);
    TestJob gang = startAndRequest(12, createRigidJob("gang=12"));
    assertThat(gang.getApp().createAndGetApplicationReport("ann", true).getDiagnostics())
        .contains(
            "12 containers at once, and there are resources for 9 within the limits of queue root.default");
  }

  @Test
  void gangsThatAreLargerThanTheirUsersSharesDoNotWaitForEachOther() throws Exception {
    cluster = new TestCluster("root.default.minimum-user-limit-percent=10");
    cluster.addNodes(10, 4);
    TestJob first = cluster.startJob(createRigidJob("gang=8"));
    TestJob second = cluster.startJob(createRigidJob("gang=8").withUser("bob"));
    first.requestContainers(8, 1);
    second.requestContainers(8, 1);
    cluster.runFor(70);
    assertThat(first.getRunningContainers()).hasSize(8);
    assertThat(second.getRunningContainers()).hasSize(8);
  }

  @Test
  void gangMadeInfeasibleByBlacklistReservesNothing() throws Exception {
    cluster = new TestCluster("deadline.root.policy=stock");
    List<MockNM> nodes = cluster.addNodes(2, 8);
    TestJob gang = cluster.startJob(createRigidJob("gang=12"));
    gang.addToBlacklist(nodes.getFirst().getNodeId().getHost());
    gang.requestContainers(12, 1);
    TestJob other = startAndRequest(10, createRigidJob());
    assertThat(other.getRunningContainers()).hasSize(10);
    assertThat(gang.getRunningContainers()).isEmpty();
  }

  @Test
  void gangOfLargeContainersIsNotStarvedBySmallTasks() throws Exception {
    cluster = new TestCluster();
    cluster.addNodes(4, 8);
    TestJob smallTaskJob = cluster.startJob(cluster.newJob());
    TestJob gang = cluster.startJob(createRigidJob("gang=2"));
    fillCluster(smallTaskJob);
    gang.requestContainers(2, 7);
    for (int step = 0; step < 120 && gang.getAllocatedContainers().isEmpty(); step++) {
      smallTaskJob.finishContainers(Math.min(4, smallTaskJob.getRunningContainers().size()));
      cluster.runFor(4);
    }
    assertThat(gang.getRunningContainers()).hasSize(2);
  }
}
