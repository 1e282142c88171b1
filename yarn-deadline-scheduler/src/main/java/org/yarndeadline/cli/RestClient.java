package org.yarndeadline.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URL;
import java.net.URLEncoder;
import java.security.GeneralSecurityException;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.authentication.client.AuthenticatedURL;
import org.apache.hadoop.security.authentication.client.AuthenticationException;
import org.apache.hadoop.security.ssl.SSLFactory;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.forecast.TextFormat;

/**
 * Calls {@code /deadline/v1} on whichever ResourceManager is active, as the current Hadoop user.
 */
final class RestClient {
  /**
   * Short, so that an unreachable host delays failover to the other ResourceManager only briefly.
   */
  private static final int CONNECT_TIMEOUT_MS = 5_000;

  /** Hadoop's default for HTTP calls. */
  private static final int READ_TIMEOUT_MS = 60_000;

  /** A standby redirects once. A gateway may add another. */
  private static final int MAX_REDIRECTS = 2;

  private static final String API_PREFIX = "/deadline/v1/";

  private final Configuration conf;
  private final List<String> addresses;

  RestClient(Configuration conf, List<String> addresses) {
    this.conf = conf;
    this.addresses = addresses;
  }

  static String buildJobPath(String id) {
    // The id may be a tracking URL, and the server rejects a slash inside a path segment.
    return "jobs/" + encode(id.strip().replace('/', ' ')).replace("+", "%20");
  }

  JsonNode get(String path, Map<String, String> parameters)
      throws CommandException, InterruptedException {
    return executeRequest(API_PREFIX + path, parameters, null);
  }

  /**
   * Sends a GET request to {@code path} without the API prefix, for the ResourceManager's own REST
   * API.
   */
  JsonNode getWithoutPrefix(String path, Map<String, String> parameters)
      throws CommandException, InterruptedException {
    return executeRequest(path, parameters, null);
  }

  JsonNode put(String path, JsonNode body) throws CommandException, InterruptedException {
    return executeRequest(API_PREFIX + path, Map.of(), body);
  }

  private JsonNode executeRequest(
      String path, Map<String, String> parameters, @Nullable JsonNode body)
      throws CommandException, InterruptedException {
    UserGroupInformation.setConfiguration(conf);
    List<String> errors = new ArrayList<>();
    List<String> candidates = new ArrayList<>(addresses);
    for (int index = 0; index < candidates.size(); index++) {
      String address = candidates.get(index);
      try {
        HttpURLConnection connection = sendRequest(address + path, parameters, body);
        findRedirectAddress(connection, path)
            .filter(target -> !candidates.contains(target))
            .filter(target -> candidates.size() < addresses.size() + MAX_REDIRECTS)
            .ifPresent(candidates::add);
        return readResponse(connection, path);
      } catch (IOException | IllegalArgumentException exception) {
        errors.add(address + ": " + CommandException.getRootCauseMessage(exception));
      }
    }
    throw new CommandException(
        ExitCodes.FAILED, "No active ResourceManager answered. " + String.join("; ", errors));
  }

  private HttpURLConnection sendRequest(
      String location, Map<String, String> parameters, @Nullable JsonNode body)
      throws IOException, InterruptedException {
    UserGroupInformation user = UserGroupInformation.getCurrentUser();
    StringBuilder query = new StringBuilder("?user.name=" + encode(user.getShortUserName()));
    parameters.forEach(
        (name, value) -> query.append('&').append(name).append('=').append(encode(value)));
    URL url = URI.create(location + query).toURL();
    HttpURLConnection connection =
        UserGroupInformation.isSecurityEnabled()
            ? user.doAs((PrivilegedExceptionAction<HttpURLConnection>) () -> authenticate(url))
            : configure((HttpURLConnection) url.openConnection());
    connection.setRequestProperty("Accept", "application/json");
    if (body != null) {
      connection.setRequestMethod("PUT");
      connection.setRequestProperty("Content-Type", "application/json");
      connection.setRequestProperty(
          conf.get(YarnConfiguration.RM_CSRF_CUSTOM_HEADER, "X-XSRF-HEADER"), "yarn-deadline");
      connection.setDoOutput(true);
      new ObjectMapper().writeValue(connection.getOutputStream(), body);
    }
    return connection;
  }

  /**
   * Returns the base URL to which a standby redirects {@code path}. A redirect to another path, or
   * from HTTPS to HTTP, is not followed.
   */
  private static Optional<String> findRedirectAddress(HttpURLConnection connection, String path)
      throws IOException {
    String location = connection.getHeaderField("Location");
    if (connection.getResponseCode() / 100 != 3 || location == null) {
      return Optional.empty();
    }
    String scheme = connection.getURL().getProtocol().equals("https") ? "https" : "https?";
    Matcher target =
        Pattern.compile("(" + scheme + "://[^?#]+)" + Pattern.quote(path) + "(\\?.*)?")
            .matcher(location);
    return target.matches() ? Optional.of(target.group(1)) : Optional.empty();
  }

  private HttpURLConnection authenticate(URL url) throws IOException {
    try {
      return new AuthenticatedURL(null, this::configure)
          .openConnection(url, new AuthenticatedURL.Token());
    } catch (AuthenticationException exception) {
      throw new IOException(
          "Kerberos login failed; is there a ticket? ("
              + CommandException.getRootCauseMessage(exception)
              + ")");
    }
  }

  private HttpURLConnection configure(HttpURLConnection connection) throws IOException {
    connection.setConnectTimeout(CONNECT_TIMEOUT_MS);
    connection.setReadTimeout(READ_TIMEOUT_MS);
    connection.setInstanceFollowRedirects(false);
    if (connection.getURL().getProtocol().equals("https")) {
      SSLFactory sslFactory = new SSLFactory(SSLFactory.Mode.CLIENT, conf);
      try {
        sslFactory.init();
        sslFactory.configure(connection);
      } catch (GeneralSecurityException exception) {
        throw new IOException(exception);
      } finally {
        sslFactory.destroy();
      }
    }
    return connection;
  }

  /**
   * Parses the response. Throws {@link IOException} if the request should be retried on another
   * ResourceManager.
   */
  private static JsonNode readResponse(HttpURLConnection connection, String path)
      throws IOException, CommandException {
    int status = connection.getResponseCode();
    boolean json = String.valueOf(connection.getContentType()).startsWith("application/json");
    try (InputStream in =
        status < HttpURLConnection.HTTP_BAD_REQUEST
            ? connection.getInputStream()
            : connection.getErrorStream()) {
      JsonNode response =
          json && in != null ? new ObjectMapper().readTree(in) : MissingNode.getInstance();
      if (status == HttpURLConnection.HTTP_OK && json) {
        return response;
      }
      String error = response.path("error").asText("");
      if (status == HttpURLConnection.HTTP_UNAUTHORIZED
          || status == HttpURLConnection.HTTP_FORBIDDEN) {
        throw new CommandException(
            ExitCodes.PERMISSION_DENIED,
            error.isEmpty()
                ? "The ResourceManager refused this user: HTTP " + status + "."
                : error);
      }
      if (error.isEmpty() || status == HttpURLConnection.HTTP_UNAVAILABLE) {
        throw new IOException(error.isEmpty() ? describeStatus(connection, path) : error);
      }
      throw new CommandException(toExitCode(status), error);
    }
  }

  private static String describeStatus(HttpURLConnection connection, String path)
      throws IOException {
    int status = connection.getResponseCode();
    if (status == HttpURLConnection.HTTP_NOT_FOUND) {
      return path.startsWith(API_PREFIX)
          ? "it does not run the deadline scheduler, or its page is switched off"
          : "it does not serve " + path + " (HTTP 404); check the URL's path";
    }
    String location = connection.getHeaderField("Location");
    if (location != null && findRedirectAddress(connection, path).isEmpty()) {
      return "it redirects to "
          + TextFormat.sanitizeLine(location.replaceFirst("\\?.*", ""))
          + ", which may be a gateway's login page";
    }
    return status < HttpURLConnection.HTTP_BAD_REQUEST ? "it is on standby" : "HTTP " + status;
  }

  private static int toExitCode(int status) {
    return switch (status) {
      case HttpURLConnection.HTTP_BAD_REQUEST, HttpURLConnection.HTTP_ENTITY_TOO_LARGE ->
          ExitCodes.INVALID_INPUT;
      case HttpURLConnection.HTTP_NOT_FOUND, HttpURLConnection.HTTP_CONFLICT ->
          ExitCodes.JOB_NOT_FOUND;
      default -> ExitCodes.FAILED;
    };
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8);
  }
}
