package org.yarndeadline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Comparator;
import java.util.List;
import org.apache.hadoop.yarn.server.resourcemanager.MockNM;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeRemovedSchedulerEvent;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.yarndeadline.preschedule.order.Claim;
import org.yarndeadline.preschedule.order.Contest;
import org.yarndeadline.preschedule.order.Policy;
import org.yarndeadline.preschedule.order.Standing;
import org.yarndeadline.testing.ClusterTestBase;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testing.TestJob;

/** The policies other than the default, inside a real ResourceManager. */
public class PoliciesTest extends ClusterTestBase {
  /** The example in docs/policies.md. */
  public static final class NewestFirst implements Policy {
    @Override
    public List<Claim> order(Contest contest) {
      return contest.contenders().stream()
          .sorted(Comparator.comparingLong(contender -> -contender.job().spec().sequence()))
          .map(contender -> Claim.of(contender, Standing.RANKED))
          .toList();
    }
  }

  /** Violates the {@link Policy} contract by returning no claims. */
  public static final class EmptyOrderPolicy implements Policy {
    @Override
    public List<Claim> order(Contest contest) {
      return List.of();
    }
  }

  /** Cannot be instantiated: its constructor throws. */
  public static final class ThrowingConstructorPolicy implements Policy {
    public ThrowingConstructorPolicy() {
      throw new IllegalStateException("no licence file");
    }

    @Override
    public List<Claim> order(Contest contest) {
      return List.of();
    }
  }

  @ParameterizedTest
  @CsvSource({"1d, 0", "2m, 2"})
  void ectPutsAHighPriorityUserFirstUnlessAnotherJobWouldMiss(
      String deadline, int expectedForLowPriority) throws Exception {
    cluster =
        new TestCluster(
            "deadline.root.policy=ECT", "deadline.root.user-priorities=bob = 2, ann=-1");
    cluster.addNodes(2, 6);
    TestJob low = cluster.startJob(cluster.newJob("deadline=" + deadline));
    TestJob high = cluster.startJob(cluster.newJob().withUser("bob"));
    low.requestContainers(30, 1);
    cluster.runFor(20);
    high.requestContainers(200, 1);
    low.finishContainers(2);
    cluster.runFor(1);
    assertThat(low.getRunningContainers()).hasSize(8 + expectedForLowPriority);
    assertThat(high.getRunningContainers()).hasSize(2 - expectedForLowPriority);
  }

  @ParameterizedTest
  @CsvSource({"0, 0", "4, 2"})
  void ectBudgetsTimeForRerunsAfterNodeFailures(int failureCount, int expectedForLowPriority)
      throws Exception {
    cluster = new TestCluster("deadline.root.policy=ect", "deadline.root.user-priorities=bob=1");
    List<MockNM> failing = cluster.addNodes(failureCount, 1);
    cluster.addNodes(1, 12);
    cluster.runFor(1);
    for (MockNM node : failing) {
      cluster.stopHeartbeats(node);
      var removedNode =
          cluster.getResourceManager().getRMContext().getRMNodes().get(node.getNodeId());
      cluster.getCapacityScheduler().handle(new NodeRemovedSchedulerEvent(removedNode));
    }
    // Reruns double both jobs' work. With a deadline from 4m to 6m, bob's job can run first only if
    // there are no reruns. With 3m, the job with reruns is infeasible and is not admitted.
    TestJob low = cluster.startJob(cluster.newJob("deadline=5m"));
    TestJob high = cluster.startJob(cluster.newJob().withUser("bob"));
    low.requestContainers(30, 1);
    cluster.runFor(20);
    high.requestContainers(40, 1);
    low.finishContainers(2);
    cluster.runFor(1);
    assertThat(low.getRunningContainers()).hasSize(8 + expectedForLowPriority);
  }

  @ParameterizedTest
  @CsvSource({"1h, 0", "20s, 2"})
  void largestAreaGoesFirstUntilAnotherHasWaitedTooLong(String threshold, int expectedForSmall)
      throws Exception {
    cluster =
        new TestCluster(
            "deadline.root.policy=largest-area", "deadline.root.reserve-after=" + threshold);
    cluster.addNodes(2, 10);
    TestJob filler = cluster.startJob(cluster.newJob());
    TestJob small = cluster.startJob(cluster.newJob());
    cluster.runFor(20);
    TestJob large = cluster.startJob(cluster.newJob());
    filler.requestContainers(17, 1);
    cluster.runFor(2);
    small.requestContainers(2, 1);
    large.requestContainers(10, 1);
    filler.finishContainers(2);
    cluster.runFor(1);
    assertThat(small.getRunningContainers()).hasSize(expectedForSmall);
    assertThat(large.getRunningContainers()).hasSize(2 - expectedForSmall);
  }

  @Test
  void urgencyServesHeavyJobThenMaximizesJobCount() throws Exception {
    cluster = new TestCluster("deadline.root.policy=urgency");
    cluster.addNodes(4, 10);
    TestJob medium = cluster.startJob(cluster.newJob());
    TestJob light = cluster.startJob(cluster.newJob());
    TestJob secondLight = cluster.startJob(cluster.newJob());
    TestJob heavy = cluster.startJob(cluster.newJob());
    medium.requestContainers(11, 1);
    light.requestContainers(5, 1);
    secondLight.requestContainers(5, 1);
    heavy.requestContainers(24, 1);
    cluster.runFor(2);
    assertThat(heavy.getRunningContainers()).hasSize(24);
    assertThat(light.getRunningContainers()).hasSize(5);
    assertThat(secondLight.getRunningContainers()).hasSize(5);
    assertThat(medium.getRunningContainers()).hasSize(2);
  }

  @ParameterizedTest
  @CsvSource({"NewestFirst, 0", "EmptyOrderPolicy, 4"})
  void loadsThirdPartyPolicyByClassName(String name, int expectedForFirst) throws Exception {
    cluster = new TestCluster();
    cluster.addNodes(1, 6);
    cluster.refreshConfiguration(
        "deadline.root.default.policy=org.yarndeadline.PoliciesTest$" + name);
    TestJob first = cluster.startJob(cluster.newJob());
    TestJob second = cluster.startJob(cluster.newJob());
    first.requestContainers(5, 1);
    second.requestContainers(5, 1);
    cluster.runFor(2);
    assertThat(first.getRunningContainers()).hasSize(expectedForFirst);
    assertThat(second.getRunningContainers()).hasSize(4 - expectedForFirst);
  }

  @Test
  void invalidSettingFailsRefreshWithReason() {
    cluster = new TestCluster();
    assertSettingRejected(
        "policy=largest-aera", "largest-area, stock, urgency", "has no such class");
    assertSettingRejected("policy=java.lang.String", "does not implement the Policy interface");
    assertSettingRejected(
        "policy=org.yarndeadline.PoliciesTest$ThrowingConstructorPolicy", "no licence file");
    assertSettingRejected("policy=org.yarndeadline.preschedule.order.EctPolicy", "must be public");
    assertSettingRejected("user-priorities=ann=high", "ann=2,bob=1");
    assertSettingRejected("user-priorities=ann=1,ann=2", "each user once");
  }

  private void assertSettingRejected(String setting, String... expectedMessageParts) {
    assertThatThrownBy(() -> cluster.refreshConfiguration("deadline.root." + setting))
        .hasMessageContaining("yarn.scheduler.deadline.root." + setting.split("=", 2)[0])
        .hasMessageContainingAll(expectedMessageParts);
  }
}
