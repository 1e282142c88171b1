package org.yarndeadline.testing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.yarndeadline.cli.Main;

/** A {@link TestCluster} with its web server running on a free loopback port. */
public record WebCluster(TestCluster cluster, String url) implements AutoCloseable {
  /** An HTTP status and response body, or a command's exit code and output. */
  public record CallResult(int code, String text) {
    public JsonNode parseJson() throws IOException {
      return new ObjectMapper().readTree(text);
    }
  }

  /**
   * A setting without which YARN rejects a request larger than every node, from 10 s after startup.
   */
  public static final String ALLOW_OVERSIZED_REQUESTS =
      YarnConfiguration.RM_WORK_PRESERVING_RECOVERY_SCHEDULING_WAIT_MS + "=86400000";

  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  /**
   * Starts the cluster with {@code settings}, in the format of {@link
   * TestCluster#createConfiguration}.
   */
  public static WebCluster start(String... settings) throws IOException {
    String address = findFreeAddress();
    YarnConfiguration conf =
        TestCluster.applySettings(
            TestCluster.createConfiguration(ALLOW_OVERSIZED_REQUESTS), settings);
    conf.setBoolean("mockrm.webapp.enabled", true);
    conf.set(YarnConfiguration.RM_WEBAPP_ADDRESS, address);
    conf.set(YarnConfiguration.RM_WEBAPP_HTTPS_ADDRESS, address);
    return new WebCluster(
        new TestCluster(conf),
        (YarnConfiguration.useHttps(conf) ? "https://" : "http://") + address);
  }

  public static String findFreeAddress() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return "127.0.0.1:" + socket.getLocalPort();
    }
  }

  /** Runs a CLI command, and returns its exit code with its combined standard output and error. */
  public static CallResult runCommand(String... args) {
    StringWriter text = new StringWriter();
    PrintWriter out = new PrintWriter(text);
    return new CallResult(Main.run(out, out, args), text.toString());
  }

  /** Calls {@code path} under {@code /deadline/v1/} as {@code user}. */
  public CallResult callApi(String user, String method, String path, String body) throws Exception {
    return sendRequest(
        method,
        "/deadline/v1/" + path + (path.contains("?") ? "&" : "?") + "user.name=" + user,
        body);
  }

  public CallResult sendGet(String user, String path) throws Exception {
    return callApi(user, "GET", path, "");
  }

  public CallResult setDeadline(String user, TestJob job, String deadline) throws Exception {
    return callApi(
        user,
        "PUT",
        "jobs/" + job.getApp().getApplicationId() + "/deadline",
        "{\"deadline\": \"" + deadline + "\"}");
  }

  /** Sends a request with no user, unless {@code path} has a {@code user.name} parameter. */
  public CallResult sendRequest(String method, String path, String body) throws Exception {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(url + path))
            .method(method, HttpRequest.BodyPublishers.ofString(body))
            .build();
    HttpResponse<String> response = HTTP.send(request, HttpResponse.BodyHandlers.ofString());
    return new CallResult(response.statusCode(), response.body());
  }

  @Override
  public void close() {
    cluster.close();
  }
}
