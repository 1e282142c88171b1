package org.yarndeadline.yarn.index;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import java.util.Map;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HardConstraintsTest {
  private static final SchedulerRequestKey KEY =
      new SchedulerRequestKey(Priority.newInstance(1), 0, null);

  private final FiCaSchedulerApp app = mock(FiCaSchedulerApp.class);
  private final FiCaSchedulerNode node = mock(FiCaSchedulerNode.class);

  @BeforeEach
  void stubNodeNames() {
    when(node.getNodeName()).thenReturn("host");
    when(node.getRackName()).thenReturn("/rack");
  }

  /**
   * A request with {@code relaxLocality} false forbids fallback to that request's locality level.
   */
  @ParameterizedTest
  @CsvSource({
    "0, 0, true,  true,  2147483647",
    "0, 0, true,  false, 0",
    "0, 3, true,  false, 3",
    "2, 3, false, false, 2",
    "0, 3, false, true,  0",
    "5, 3, false, false, 3",
    "2, 0, false, false, 0",
    "2, -1, true, false, 0"
  })
  void strictLocalityLimitsNodeToRequestedCounts(
      int hostCount, int rackCount, boolean rackRelaxed, boolean anyRelaxed, int expectedCount) {
    Map<String, ResourceRequest> requests =
        Map.of(
            "host",
            createRequest(hostCount, true),
            "/rack",
            createRequest(rackCount, rackRelaxed),
            "*",
            createRequest(9, anyRelaxed));
    assertThat(HardConstraints.getAllowedCount(app, KEY, "", requests, node))
        .isEqualTo(expectedCount);
  }

  @ParameterizedTest
  @ValueSource(strings = {"host", "/rack"})
  void blacklistOverridesLocalityPreference(String resourceName) {
    when(app.isPlaceBlacklisted(resourceName)).thenReturn(true);
    Map<String, ResourceRequest> requests =
        Map.of(
            "host",
            createRequest(1, true),
            "/rack",
            createRequest(1, true),
            "*",
            createRequest(1, true));
    assertThat(HardConstraints.getAllowedCount(app, KEY, "", requests, node)).isZero();
  }

  @Test
  void cancelledRequestIsAllowedOnNoNode() {
    assertThat(HardConstraints.isAllowed(app, KEY, node)).isFalse();
  }

  private static ResourceRequest createRequest(int count, boolean relaxed) {
    return ResourceRequest.newBuilder().numContainers(count).relaxLocality(relaxed).build();
  }
}
