package org.yarndeadline.yarn.compat;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.mock;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.junit.jupiter.api.Test;

class CapacityAllocatorSwitchTest {
  @Test
  void startupFailsIfAllocatorCannotBeDisabled() {
    CapacityScheduler allocatesOnHeartbeats = mock(CapacityScheduler.class);
    assertThatThrownBy(() -> new CapacityAllocatorSwitch(allocatesOnHeartbeats).initialize())
        .hasMessageContainingAll("Hadoop 3.4 and 3.5", "cannot be switched off");
  }

  @Test
  void nonDefaultAllocatorSettingsAreReportedAsReplaced() {
    Configuration conf = new Configuration(false);
    conf.set("yarn.scheduler.capacity.node-locality-delay", "40");
    conf.set("yarn.scheduler.capacity.multi-node-placement-enabled", " False ");
    conf.set("yarn.scheduler.capacity.root.etl.capacity", "50");
    assertThat(ReplacedSettings.findWarnings(conf)).isEmpty();

    conf.set("yarn.scheduler.capacity.node-locality-delay", "200");
    conf.set("yarn.scheduler.capacity.multi-node-placement-enabled", "true");
    assertThat(ReplacedSettings.findWarnings(conf))
        .satisfiesExactly(
            warning -> assertThat(warning).contains("multi-node-placement-enabled has no effect"),
            warning -> assertThat(warning).contains("node-locality-delay", "placement.max-wait"));
  }
}
