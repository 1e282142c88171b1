package org.yarndeadline.testing;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.Objects;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.server.resourcemanager.DecommissioningNodesWatcher;
import org.apache.hadoop.yarn.server.resourcemanager.MockRM;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceTrackerService;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.RMStateStore.RMState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSAssignment;
import org.apache.hadoop.yarn.server.webproxy.ProxyCA;

/**
 * Hadoop's mock ResourceManager, with a real leader elector. It can be garbage-collected once
 * stopped.
 */
public class TestResourceManager extends MockRM {
  static {
    // NULL_ASSIGNMENT retains the resource types of the test that loads its class. If a later test
    // has fewer types, it no longer equals a zero resource, and CapacityScheduler's heartbeat never
    // returns.
    Objects.requireNonNull(CSAssignment.NULL_ASSIGNMENT);
  }

  /**
   * One proxy certificate shared by all tests, since generating its RSA key dominates the startup
   * time.
   */
  private static final RMState PROXY_CERTIFICATE = new RMState();

  static {
    var authority = new ProxyCA();
    try {
      authority.init();
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalStateException(e);
    }
    PROXY_CERTIFICATE.getProxyCAState().setCaCert(authority.getCaCert());
    PROXY_CERTIFICATE.getProxyCAState().setCaPrivateKey(authority.getCaKeyPair().getPrivate());
  }

  public TestResourceManager(Configuration conf) {
    super(conf, /* store= */ null, /* useRealElector= */ true);
  }

  @Override
  protected void createAndInitActiveServices(boolean fromActive) {
    super.createAndInitActiveServices(fromActive);
    try {
      rmContext.getProxyCAManager().recover(PROXY_CERTIFICATE);
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalStateException(e);
    }
  }

  /**
   * Stops the decommissioning watcher with the service. MockRM never stops the watcher's timer,
   * which retains a reference to the scheduler.
   */
  @Override
  protected ResourceTrackerService createResourceTrackerService() {
    ResourceTrackerService tracker = super.createResourceTrackerService();
    tracker.registerServiceListener(changed -> {
      if (changed.isInState(STATE.STOPPED)) {
        getDecommissioningWatcher(tracker).stop();
      }
    });
    return tracker;
  }

  private static DecommissioningNodesWatcher getDecommissioningWatcher(
      ResourceTrackerService tracker) {
    try {
      return (DecommissioningNodesWatcher)
          FieldUtils.readField(tracker, "decommissioningWatcher", /* forceAccess= */ true);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }
}
