package org.yarndeadline.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.yarndeadline.model.Leaf;
import org.yarndeadline.preschedule.order.Claim;
import org.yarndeadline.preschedule.order.Contest;
import org.yarndeadline.preschedule.order.Policy;
import org.yarndeadline.preschedule.order.Standing;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testing.TestJob;

/** A custom policy that blocks does not stop allocation. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class BlockedPolicyTest {
  private static final String POLICY_SETTING =
      "deadline.root.default.policy=" + BlockingPolicy.class.getName();

  enum Method {
    CONSTRUCTOR,
    ORDER,
    PRIORITY_IS_STRICT,
    PROTECTS_DEADLINES
  }

  /** Orders the newest job first. A call of one of {@code BLOCKING_METHODS} ignores interrupts. */
  public static final class BlockingPolicy implements Policy {
    static final Set<Method> BLOCKING_METHODS = ConcurrentHashMap.newKeySet();
    static final AtomicInteger BLOCKED_CALL_COUNT = new AtomicInteger();
    static final Semaphore PERMITS = new Semaphore(0);

    public BlockingPolicy() {
      blockIfEnabled(Method.CONSTRUCTOR);
    }

    @Override
    public List<Claim> order(Contest contest) {
      blockIfEnabled(Method.ORDER);
      return contest.contenders().reversed().stream()
          .map(contender -> Claim.of(contender, Standing.RANKED))
          .toList();
    }

    @Override
    public boolean priorityIsStrict(Leaf leaf) {
      blockIfEnabled(Method.PRIORITY_IS_STRICT);
      return true;
    }

    @Override
    public boolean protectsDeadlines() {
      blockIfEnabled(Method.PROTECTS_DEADLINES);
      return false;
    }

    static void unblock() {
      BLOCKING_METHODS.clear();
      PERMITS.release(BLOCKED_CALL_COUNT.getAndSet(0));
    }

    private static void blockIfEnabled(Method method) {
      if (BLOCKING_METHODS.contains(method)) {
        BLOCKED_CALL_COUNT.incrementAndGet();
        PERMITS.acquireUninterruptibly();
      }
    }
  }

  private TestCluster cluster;

  @BeforeEach
  void startCluster() throws Exception {
    cluster = new TestCluster(POLICY_SETTING);
    cluster.addNodes(1, 6);
  }

  @AfterEach
  void stopCluster() {
    BlockingPolicy.unblock();
    cluster.close();
  }

  @ParameterizedTest
  @EnumSource
  void queueUsesSubmissionOrderUntilBlockedCallReturns(Method method) throws Exception {
    BlockingPolicy.BLOCKING_METHODS.add(method);
    TestJob first = cluster.startJob(cluster.newJob());
    TestJob second = cluster.startJob(cluster.newJob());
    first.requestContainers(10, 1);
    second.requestContainers(10, 1);
    cluster.runFor(70);

    assertThat(first.getRunningContainers()).hasSize(4);
    assertThat(second.getRunningContainers()).isEmpty();
    assertThat(BlockingPolicy.BLOCKED_CALL_COUNT).hasValue(1);
    assertThat(cluster.getScheduler().getCounters().getExceptionCount()).isPositive();
    assertThat(cluster.getScheduler().getCounters().getFallbackAllocatorRunCount()).isZero();

    BlockingPolicy.unblock();
    long previousExceptionCount;
    do {
      previousExceptionCount = cluster.getScheduler().getCounters().getExceptionCount();
      cluster.runFor(3);
    } while (cluster.getScheduler().getCounters().getExceptionCount() > previousExceptionCount);
    first.finishContainers(4);
    cluster.runFor(2);

    assertThat(second.getRunningContainers()).hasSize(4);
  }

  @Test
  void blockedConstructorFailsRefresh() throws Exception {
    BlockingPolicy.BLOCKING_METHODS.add(Method.CONSTRUCTOR);

    assertThatThrownBy(() -> cluster.refreshConfiguration(POLICY_SETTING))
        .hasMessageContainingAll("root.default.policy", "did not return within 5 s");
  }
}
