package org.yarndeadline.web;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.server.resourcemanager.webapp.RMWebAppUtil;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WebSetupTest {
  private static final String KEY = "hadoop.http.filter.initializers";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "org.apache.hadoop.http.lib.StaticUserWebFilter",
        "org.apache.hadoop.security.AuthenticationFilterInitializer",
        "org.apache.hadoop.http.lib.StaticUserWebFilter, org.apache.hadoop.security.HttpCrossOriginFilterInitializer"
      })
  void preservesResourceManagerFilterInitializers(String initializers) {
    Configuration baselineConf = new Configuration();
    baselineConf.set(KEY, initializers);
    Configuration pluginConf = new Configuration(baselineConf);
    RMWebAppUtil.setupSecurityAndFilters(baselineConf, null);

    // Each failover creates a scheduler, which repeats the registration.
    WebSetup.registerInitializer(pluginConf);
    WebSetup.registerInitializer(pluginConf);
    RMWebAppUtil.setupSecurityAndFilters(pluginConf, null);

    List<String> expected = new ArrayList<>(baselineConf.getTrimmedStringCollection(KEY));
    expected.add(WebSetup.class.getName());
    assertThat(pluginConf.getTrimmedStrings(KEY)).containsExactlyElementsOf(expected);
  }
}
