package org.yarndeadline.web;

import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.http.FilterContainer;
import org.apache.hadoop.http.FilterInitializer;
import org.apache.hadoop.http.HttpServer2;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.server.resourcemanager.webapp.RMWebAppUtil;
import org.eclipse.jetty.servlet.FilterHolder;
import org.eclipse.jetty.servlet.FilterMapping;
import org.eclipse.jetty.servlet.ServletHandler;

/**
 * Adds our servlet while the ResourceManager builds its web server. A filter initializer is the one
 * hook that Hadoop 3.4 and 3.5 share, and it puts the servlet behind all of the server's filters.
 */
public final class WebSetup extends FilterInitializer {
  private static final String INITIALIZERS = "hadoop.http.filter.initializers";

  /** Hadoop creates it by name. */
  public WebSetup() {}

  /** Call with the ResourceManager's own configuration, before its web server starts. */
  public static void registerInitializer(Configuration conf) {
    String name = WebSetup.class.getName();
    List<String> otherInitializers = new ArrayList<>(conf.getTrimmedStringCollection(INITIALIZERS));
    if (otherInitializers.removeIf(name::equals)) {
      conf.set(INITIALIZERS, String.join(",", otherInitializers));
    }
    if (!UserGroupInformation.isSecurityEnabled()) {
      // Without Kerberos, the ResourceManager adds its authentication filter only to an unmodified
      // initializer list, so its setup must run first. It needs no token manager in that case.
      RMWebAppUtil.setupSecurityAndFilters(conf, null);
    }
    String initializers = conf.getTrimmed(INITIALIZERS, "");
    conf.set(INITIALIZERS, initializers.isEmpty() ? name : initializers + "," + name);
  }

  @Override
  public void initFilter(FilterContainer container, Configuration conf) {
    if (container instanceof HttpServer2 server) {
      server.addServlet("deadline", DeadlineServlet.PATH + "/*", DeadlineServlet.class);
      prependInvalidUserFilter(server.getWebAppContext().getServletHandler());
    }
  }

  private static void prependInvalidUserFilter(ServletHandler handler) {
    FilterHolder filter = new FilterHolder(new InvalidUserFilter());
    filter.setName("deadline-bad-user");
    FilterMapping mapping = new FilterMapping();
    mapping.setFilterName(filter.getName());
    mapping.setPathSpec(DeadlineServlet.PATH + "/*");
    handler.addFilter(filter);
    handler.prependFilterMapping(mapping);
  }
}
