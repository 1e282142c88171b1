package org.yarndeadline.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.yarndeadline.preschedule.order.Claim;
import org.yarndeadline.preschedule.order.Contest;
import org.yarndeadline.preschedule.order.Policy;
import org.yarndeadline.testing.ClusterTestBase;
import org.yarndeadline.testing.TestCluster;

class PolicyConstructionTest extends ClusterTestBase {
  private static final AtomicInteger INSTANCE_COUNT = new AtomicInteger();

  public static final class CountedPolicy implements Policy {
    public CountedPolicy() {
      INSTANCE_COUNT.incrementAndGet();
    }

    @Override
    public List<Claim> order(Contest contest) {
      return List.of();
    }
  }

  @Test
  void submissionDoesNotConstructCustomPolicy() throws Exception {
    cluster = new TestCluster("deadline.root.policy=" + CountedPolicy.class.getName());
    cluster.addNodes(1, 8);
    for (int job = 0; job < 4; job++) {
      cluster.startJob(cluster.newJob());
    }

    assertThat(INSTANCE_COUNT).as("one to validate the setting, one to order jobs").hasValue(2);
  }
}
