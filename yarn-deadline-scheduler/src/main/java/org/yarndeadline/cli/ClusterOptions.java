package org.yarndeadline.cli;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.HAUtil;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.webapp.util.WebAppUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that locate the ResourceManager. */
final class ClusterOptions {
  /** The first segment of the path of a ResourceManager's page. */
  private static final Pattern PAGE_SEGMENT =
      Pattern.compile("/(cluster|ws|deadline|proxy|ui2|conf|jmx|logs)(?=/|$)");

  @Option(
      names = "--conf",
      paramLabel = "FOLDER",
      defaultValue = SiteFiles.DEFAULT_CONFIG_DIRECTORY,
      description = "Hadoop's configuration folder. Default: $$YARN_CONF_DIR or $$HADOOP_CONF_DIR.")
  private @Nullable Path configDirectory;

  @Option(
      names = "--rm",
      paramLabel = "URL",
      description =
          "The ResourceManager's web address. Default: the active one in the configuration.")
  private @Nullable String address;

  RestClient connect() throws CommandException {
    return connect(configDirectory, address);
  }

  static RestClient connect(@Nullable Path configDirectory, @Nullable String address)
      throws CommandException {
    if (configDirectory == null && address == null) {
      throw new CommandException(
          ExitCodes.INVALID_INPUT, "Set HADOOP_CONF_DIR, or give --conf FOLDER or --rm URL.");
    }
    Configuration conf =
        configDirectory == null
            ? new Configuration()
            : SiteFiles.readConfiguration(configDirectory);
    return new RestClient(
        conf, address == null ? getWebAddresses(conf) : parseBaseUrls(address, conf));
  }

  private static List<String> getWebAddresses(Configuration conf) throws CommandException {
    if (!HAUtil.isHAEnabled(conf)) {
      return List.of(WebAppUtils.getRMWebAppURLWithScheme(conf));
    }
    List<String> addresses = new ArrayList<>();
    for (String rmId : HAUtil.getRMHAIds(conf)) {
      addresses.add(WebAppUtils.getHttpSchemePrefix(conf) + getHostAndPort(conf, rmId.strip()));
    }
    return List.copyOf(addresses);
  }

  private static String getHostAndPort(Configuration conf, String rmId) throws CommandException {
    boolean https = YarnConfiguration.useHttps(conf);
    String key =
        https ? YarnConfiguration.RM_WEBAPP_HTTPS_ADDRESS : YarnConfiguration.RM_WEBAPP_ADDRESS;
    int port =
        https
            ? YarnConfiguration.DEFAULT_RM_WEBAPP_HTTPS_PORT
            : YarnConfiguration.DEFAULT_RM_WEBAPP_PORT;
    String addressKey = HAUtil.addSuffix(key, rmId);
    String hostKey = HAUtil.addSuffix(YarnConfiguration.RM_HOSTNAME, rmId);
    String host = conf.getTrimmed(hostKey);
    if (host == null && conf.get(addressKey) == null) {
      throw new CommandException(
          ExitCodes.INVALID_INPUT, "Set " + addressKey + " or " + hostKey + ", or give --rm URL.");
    }
    return conf.getTrimmed(addressKey, host + ":" + port);
  }

  /**
   * Returns the URLs under which the ResourceManager may serve its pages. {@code text} is a bare
   * host and port, or the URL of any page, which a gateway may have given a prefix.
   */
  private static List<String> parseBaseUrls(String text, Configuration conf)
      throws CommandException {
    String url =
        text.contains("://") ? text.strip() : WebAppUtils.getHttpSchemePrefix(conf) + text.strip();
    Matcher matcher =
        Pattern.compile("(?i)(https?://[\\w.:\\[\\]-]+)(/[^?#\\s]*?)?/*([?#].*)?").matcher(url);
    if (!matcher.matches()) {
      throw new CommandException(
          ExitCodes.INVALID_INPUT, "'" + text + "' is not a web address, such as http://rm1:8088.");
    }
    String origin = matcher.group(1);
    String path = Objects.requireNonNullElse(matcher.group(2), "");
    List<String> prefixes =
        new ArrayList<>(
            PAGE_SEGMENT
                .matcher(path)
                .results()
                .map(page -> path.substring(0, page.start()))
                .toList());
    if (!prefixes.contains("")) {
      prefixes.add(path.equals("/") ? "" : path);
    }
    return prefixes.stream().map(prefix -> origin + prefix).toList();
  }
}
