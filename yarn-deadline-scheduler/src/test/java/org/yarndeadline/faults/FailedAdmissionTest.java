package org.yarndeadline.faults;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testing.TestJob;

class FailedAdmissionTest {
  @Test
  void applicationIsScheduledWithoutDeadlineIfAdmissionThrows() throws Exception {
    try (TestCluster cluster = new TestCluster(InlineFaultScheduler.SETTING)) {
      cluster.addNodes(1, 8);
      InlineFaultScheduler.of(cluster).injectException("yarn.SubmissionReader");

      TestJob job = cluster.startJob(cluster.newJob("deadline=1h"));
      job.requestContainers(3, 1);
      cluster.runFor(3);

      assertThat(job.getRunningContainers()).hasSize(3);
      assertThat(job.getStatus()).startsWith("No deadline.").contains("tags and rules are ignored");
      assertThat(cluster.getScheduler().getCounters().getExceptionCount()).isEqualTo(1);
      assertThat(cluster.getScheduler().getCounters().getFallbackAllocatorRunCount()).isZero();
    }
  }
}
