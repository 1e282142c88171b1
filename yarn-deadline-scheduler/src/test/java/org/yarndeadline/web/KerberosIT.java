package org.yarndeadline.web;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.PrivilegedAction;
import java.security.PrivilegedExceptionAction;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.net.ssl.HttpsURLConnection;
import org.apache.hadoop.minikdc.MiniKdc;
import org.apache.hadoop.security.AuthenticationFilterInitializer;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.authentication.client.AuthenticatedURL;
import org.apache.hadoop.security.ssl.KeyStoreTestUtil;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.yarndeadline.testing.Browser;
import org.yarndeadline.testing.TestJob;
import org.yarndeadline.testing.WebCluster;
import org.yarndeadline.testing.WebCluster.CallResult;

/**
 * Tests the REST API, CLI and web page with SPNEGO. An integration test, because enabling Kerberos
 * changes JVM-wide state.
 */
class KerberosIT {
  private static final String PASSWORD = "password";

  @TempDir static Path tempDirectory;
  private static MiniKdc kdc;

  @BeforeAll
  static void startKdc() throws Exception {
    kdc = new MiniKdc(MiniKdc.createConf(), tempDirectory.toFile());
    kdc.start();
    kdc.createPrincipal(
        new File(getKeytabPath()), "yarn/localhost", "HTTP/localhost", "ann", "bob");
    Files.writeString(
        tempDirectory.resolve("yarn-site.xml"),
        "<configuration><property><name>hadoop.security.authentication</name><value>kerberos</value></property></configuration>");
  }

  @AfterAll
  static void stopKdc() {
    kdc.stop();
  }

  @Test
  void callerIsAuthenticatedOnlyByKerberosTicket() throws Exception {
    try (WebCluster web = startCluster()) {
      TestJob job = submitJob(web);
      String id = job.getApp().getApplicationId().toString();

      assertThat(web.sendGet("ann", "jobs").code()).isEqualTo(401);
      assertThat(web.sendGet("ann", "outcomes").code()).isEqualTo(401);
      assertThat(web.setDeadline("ann", job, "2h").code()).isEqualTo(401);
      assertThat(web.sendRequest("GET", "/deadline", "").code()).isEqualTo(401);
      assertThat(web.sendRequest("GET", "/ws/v1/cluster/apps", "").code()).isEqualTo(401);

      assertThat(runCommandAs("bob", web, "status").text()).isEqualToIgnoringNewLines("No jobs.");
      assertThat(runCommandAs("bob", web, "set", id, "2h").code()).isEqualTo(3);
      assertThat(runCommandAs("ann", web, "status").text()).contains(id);
      assertThat(runCommandAs("ann", web, "set", id, "2099-01-02T06:00Z").text())
          .contains("now due at 2099-01-02T06:00:00Z");
    }
  }

  /** Chromium cannot reach this KDC, so it is given the cookie from a SPNEGO login. */
  @Test
  void pageWorksOverHttpsForAuthenticatedUser() throws Exception {
    KeyPair keys = KeyStoreTestUtil.generateKeyPair("RSA");
    X509Certificate certificate =
        KeyStoreTestUtil.generateCertificate("CN=localhost", keys, 30, "SHA256withRSA");
    String keyStorePath = tempDirectory.resolve("server.jks").toString();
    KeyStoreTestUtil.createKeyStore(
        keyStorePath, PASSWORD, "server", keys.getPrivate(), certificate);
    try (Browser browser = new Browser();
        WebCluster web =
            startCluster(
                "yarn.http.policy=HTTPS_ONLY",
                "ssl.server.keystore.location=" + keyStorePath,
                "ssl.server.keystore.password=" + PASSWORD,
                "ssl.server.keystore.keypassword=" + PASSWORD)) {
      String pageUrl = web.url() + "/deadline#job=" + submitJob(web).getApp().getApplicationId();
      var token = new AuthenticatedURL.Token();
      var login =
          new AuthenticatedURL(
              null,
              connection -> {
                try {
                  KeyStoreTestUtil.setAllowAllSSL((HttpsURLConnection) connection);
                } catch (GeneralSecurityException e) {
                  throw new IOException(e);
                }
                return connection;
              });
      UserGroupInformation.loginUserFromKeytabAndReturnUGI("ann", getKeytabPath())
          .doAs(
              (PrivilegedExceptionAction<?>)
                  () ->
                      login.openConnection(
                          URI.create(pageUrl.replace("127.0.0.1", "localhost")).toURL(), token));
      browser.openUrl("about:blank");
      browser
          .getPage()
          .setExtraHTTPHeaders(
              Map.of("Cookie", AuthenticatedURL.AUTH_COOKIE + "=\"" + token + "\""));

      browser.getPage().navigate(pageUrl);
      browser.waitForText("#job", "New deadline");
      assertThat(browser.getText("#viewer")).contains("view of ann");
      browser.evaluateExpression(
          "document.forms[0].deadline.value = '2099-01-02 06:00'; document.forms[0].requestSubmit()");
      browser.waitForText("#job dl", "2099-01-02 06:00:00");
    }
  }

  private static WebCluster startCluster(String... extraSettings) throws IOException {
    Stream<String> defaultSettings =
        Stream.of(
            "hadoop.security.authentication=kerberos",
            "yarn.resourcemanager.principal=yarn/localhost",
            "yarn.resourcemanager.keytab=" + getKeytabPath(),
            "hadoop.http.filter.initializers=" + AuthenticationFilterInitializer.class.getName(),
            "hadoop.http.authentication.type=kerberos",
            "hadoop.http.authentication.kerberos.principal=HTTP/localhost",
            "hadoop.http.authentication.kerberos.keytab=" + getKeytabPath(),
            "yarn.acl.enable=true",
            "yarn.admin.acl=yarn",
            "root.acl_administer_queue= ",
            "root.default.acl_administer_queue= ");
    return WebCluster.start(
        Stream.concat(defaultSettings, Stream.of(extraSettings)).toArray(String[]::new));
  }

  private static TestJob submitJob(WebCluster web) throws Exception {
    web.cluster().addNode(1, 4);
    // With security on, the token renewer's thread pool starts the application asynchronously.
    TestJob job =
        web.cluster()
            .submitJob(web.cluster().newJob("deadline=1h").withWaitForAppAcceptedState(true));
    web.cluster().runFor(1);
    return job;
  }

  private CallResult runCommandAs(String user, WebCluster web, String... command)
      throws IOException {
    List<String> args = new ArrayList<>(List.of(command));
    args.addAll(
        List.of(
            "--conf",
            tempDirectory.toString(),
            "--rm",
            web.url().replace("127.0.0.1", "localhost")));
    return UserGroupInformation.loginUserFromKeytabAndReturnUGI(user, getKeytabPath())
        .doAs(
            (PrivilegedAction<CallResult>)
                () -> WebCluster.runCommand(args.toArray(String[]::new)));
  }

  private static String getKeytabPath() {
    return tempDirectory.resolve("all.keytab").toString();
  }
}
