package org.yarndeadline.cli;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A client for any ResourceManager's own REST API, with Hadoop's standard authentication. */
public final class RmWebServices {
  /** The default value for an option that names the configuration directory. */
  public static final String DEFAULT_CONFIG_DIRECTORY = SiteFiles.DEFAULT_CONFIG_DIRECTORY;

  private final @Nullable Path configDirectory;
  private final String address;

  /**
   * Creates a client for the ResourceManager at {@code address}.
   *
   * @param configDirectory Hadoop's configuration directory, for Kerberos and HTTPS
   */
  public RmWebServices(@Nullable Path configDirectory, String address) {
    this.configDirectory = configDirectory;
    this.address = address;
  }

  /** Returns Hadoop's configuration directory, if one was given. */
  public Optional<Path> getConfigDirectory() {
    return Optional.ofNullable(configDirectory);
  }

  /**
   * Sends a GET request and returns the response body.
   *
   * @throws IOException with a message for the user
   */
  public JsonNode get(String path, Map<String, String> parameters) throws IOException {
    try {
      return ClusterOptions.connect(configDirectory, address).getWithoutPrefix(path, parameters);
    } catch (CommandException | InterruptedException failure) {
      throw new IOException(failure.getMessage(), failure);
    }
  }
}
