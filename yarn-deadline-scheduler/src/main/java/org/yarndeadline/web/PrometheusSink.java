package org.yarndeadline.web;

import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.hadoop.metrics2.MetricsSink;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.webapp.WebApp;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The metrics sink for the ResourceManager's {@code /prom}. Hadoop registers it once, when the web
 * server starts, but removes every sink on transition to standby, after which that page would never
 * update.
 */
public final class PrometheusSink {
  private static final Logger LOG = LoggerFactory.getLogger(PrometheusSink.class);

  /** The servlet context attribute and the sink name that Hadoop's web server uses. */
  private static final String ATTRIBUTE = "PROMETHEUS_SINK";

  private static final String NAME = "prometheus";

  private PrometheusSink() {}

  /**
   * Call as a scheduler is initialised. The ResourceManager's first comes before the web server,
   * and each later one just after the metrics system has been restarted.
   */
  public static void reattach(RMContext context) {
    ResourceManager rm = context.getResourceManager();
    try {
      // Its getter is package-private, and the filter hook is not there when web is off.
      if (rm != null
          && FieldUtils.readField(rm, "webApp", /* forceAccess= */ true) instanceof WebApp webApp
          && webApp.httpServer().getWebAppContext().getServletContext().getAttribute(ATTRIBUTE)
              instanceof MetricsSink sink) {
        DefaultMetricsSystem.instance().register(NAME, "Serves /prom", sink);
      }
    } catch (IllegalAccessException | RuntimeException exception) {
      LOG.warn(
          "Cannot re-register the Prometheus sink on this Hadoop build; /prom will stop updating after a transition to standby",
          exception);
    }
  }
}
