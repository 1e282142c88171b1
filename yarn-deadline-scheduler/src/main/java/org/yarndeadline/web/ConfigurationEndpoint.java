package org.yarndeadline.web;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.TreeMap;
import javax.servlet.http.HttpServletResponse;
import org.apache.hadoop.conf.ConfigRedactor;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;

/** Serves the scheduling settings that are in effect, which {@code /conf} does not have. */
final class ConfigurationEndpoint {
  private static final String SCHEDULING_KEY_REGEX =
      "^yarn\\.(scheduler\\.(capacity|deadline)\\.|resource-types"
          + "|resourcemanager\\.(scheduler\\.class|scheduler\\.monitor\\.|monitor\\.capacity\\.))";

  private ConfigurationEndpoint() {}

  /** Returns the settings in the JSON format of {@code /conf}. Only administrators may call it. */
  static ObjectNode listSettings(CapacityScheduler scheduler, Caller caller) throws HttpException {
    if (!caller.canViewAll()) {
      throw new HttpException(
          HttpServletResponse.SC_FORBIDDEN, "Only administrators may read the configuration.");
    }
    Configuration conf = scheduler.getConfiguration();
    var redactor = new ConfigRedactor(conf);
    ObjectNode response = RestApi.JSON.createObjectNode();
    ArrayNode properties = response.putArray("properties");
    new TreeMap<>(conf.getValByRegex(SCHEDULING_KEY_REGEX))
        .forEach((key, value) ->
            properties.addObject().put("key", key).put("value", redactor.redact(key, value)));
    return response;
  }
}
