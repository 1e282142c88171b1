package org.yarndeadline.benchmarks.trace;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.UnaryOperator;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.util.resource.DominantResourceCalculator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.yarndeadline.benchmarks.workload.QueuePlan;
import org.yarndeadline.cli.RmWebServices;

/** Tests the addresses that lead to a ResourceManager, against a stub of its REST API. */
class ClusterExportTest {
  private static final String SCHEDULER =
      """
      {"scheduler": {"schedulerInfo": {"queueName": "root", "queues": {"queue": [
        {"queueName": "etl", "absoluteCapacity": 100}]}}}}
      """;

  @TempDir private Path directory;
  private HttpServer server;
  private String url;

  @BeforeEach
  void startServer() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    url = "http://127.0.0.1:" + server.getAddress().getPort();
    serveJson("/gateway/prod/yarn/ws/v1/cluster/", "{}");
    serveJson("/gateway/prod/yarn/ws/v1/cluster/scheduler", SCHEDULER);
    server.start();
  }

  @AfterEach
  void stopServer() {
    server.stop(0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "/", "/cluster/apps?x=1"})
  void gatewayPrefixIsRetainedAndUnreadSettingsAreReported(String page) {
    ClusterExport export = download(null, "/gateway/prod/yarn" + page);

    assertThat(QueuesReader.read(export.directory(), 1024).getLeafShares())
        .containsOnlyKeys("root.etl");
    assertThat(export.readNotices())
        .singleElement()
        .asString()
        .contains("resource calculator", "could not");
  }

  @Test
  void standbyRedirectIsFollowed() {
    serveRedirect("/ws/", path -> url + "/gateway/prod/yarn" + path);

    assertThat(download(null, "").hasQueues()).isTrue();
  }

  @Test
  void redirectToALoginPageIsNamed() {
    serveRedirect("/ws/", _ -> url + "/login?token=secret");

    assertThatThrownBy(() -> download(null, ""))
        .hasMessageContainingAll("redirects to " + url + "/login", "login page")
        .hasMessageNotContaining("secret");
  }

  @Test
  void federationRouterIsNamed() {
    serveJson("/ws/v1/cluster/", "{\"clusterInfo\": {\"subCluster\": [{}]}}");

    assertThatThrownBy(() -> download(null, "")).hasMessageContaining("Federation Router");
  }

  @ParameterizedTest
  @CsvSource({"etl, true", "default, false"})
  void localFileCompletesTheSettingsUnlessItHasOtherQueues(String queue, boolean isUsed)
      throws IOException {
    Path conf = Files.createDirectory(directory.resolve("conf"));
    Files.writeString(conf.resolve("yarn-site.xml"), "<configuration/>");
    var local = new Configuration(/* loadDefaults= */ false);
    local.set(QueuePlan.PREFIX + "root.queues", queue);
    local.set(QueuePlan.CALCULATOR_KEY, DominantResourceCalculator.class.getName());
    try (var out = Files.newBufferedWriter(conf.resolve("capacity-scheduler.xml"))) {
      local.writeXml(out);
    }

    ClusterExport export = download(conf, "/gateway/prod/yarn");

    assertThat(QueuesReader.read(export.directory(), 1024).limitsVcores()).isEqualTo(isUsed);
  }

  @Test
  void manifestOfVersionOneIsRead() throws IOException {
    try (InputStream fixture = getClass().getResourceAsStream("/export-v1.json")) {
      Files.copy(fixture, directory.resolve("export.json"));
    }

    assertThat(new ClusterExport(directory).readNotices())
        .singleElement()
        .asString()
        .startsWith("fair-scheduler.xml");
  }

  private ClusterExport download(Path conf, String path) {
    var export = new ClusterExport(directory.resolve("export"));
    export.download(new RmWebServices(conf, url + path));
    return export;
  }

  private void serveJson(String path, String json) {
    server.createContext(
        path,
        exchange -> {
          byte[] body = json.getBytes(UTF_8);
          exchange.getResponseHeaders().add("Content-Type", "application/json");
          exchange.sendResponseHeaders(200, body.length);
          exchange.getResponseBody().write(body);
          exchange.close();
        });
  }

  private void serveRedirect(String path, UnaryOperator<String> locationFactory) {
    server.createContext(
        path,
        exchange -> {
          exchange
              .getResponseHeaders()
              .add("Location", locationFactory.apply(exchange.getRequestURI().toString()));
          exchange.sendResponseHeaders(307, -1);
          exchange.close();
        });
  }
}
