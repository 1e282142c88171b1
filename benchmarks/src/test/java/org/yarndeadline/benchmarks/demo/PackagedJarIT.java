package org.yarndeadline.benchmarks.demo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.ha.HAServiceProtocol;
import org.apache.hadoop.ha.HAServiceProtocol.RequestSource;
import org.apache.hadoop.ha.HAServiceProtocol.StateChangeRequestInfo;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.util.RunJar;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.YarnApplicationAttemptState;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.apache.hadoop.yarn.client.RMHAServiceTarget;
import org.apache.hadoop.yarn.client.api.AMRMClient;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.api.ResourceTracker;
import org.apache.hadoop.yarn.server.api.ServerRMProxy;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeHeartbeatRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.RegisterNodeManagerRequest;
import org.apache.hadoop.yarn.server.api.records.NodeHealthStatus;
import org.apache.hadoop.yarn.server.api.records.NodeStatus;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.util.Records;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Tests the plugin jar with only Hadoop's jars on the class path. */
@Timeout(value = 5, unit = TimeUnit.MINUTES)
class PackagedJarIT {
  private static final Path HOME = Path.of(System.getProperty("yarndeadline.home"));
  private static final String PLUGIN_JAR = System.getProperty("yarndeadline.plugin-jar");
  private static final Resource CONTAINER = Resource.newInstance(1024, 1);
  private static final String ALLOCATION_METRIC_PATTERN = "deadline_scheduler_grants\\{.*}";

  @Test
  void containsSolverAndNoHadoopEntries() throws IOException {
    Set<String> entries = listJarEntries(PLUGIN_JAR);

    assertThat(entries)
        .contains("org/yarndeadline/DeadlineScheduler.class")
        .contains("com/google/ortools/graph/MinCostFlow.class")
        .anyMatch(name -> name.matches(".*linux-x86-64/.*\\.so"))
        .anyMatch(name -> name.matches(".*linux-aarch64/.*\\.so"))
        .noneMatch(name -> name.startsWith("org/apache/hadoop/"));
    for (String jar : listHadoopJars()) {
      assertThat(listJarEntries(jar).stream().filter(entries::contains)).as(jar).isEmpty();
    }
  }

  /** Skipped if JDK 17 is missing, except in CI, where that is a failure. */
  @Test
  void startsAResourceManagerOnJava17ThatAllocatesThroughOrTools(@TempDir Path directory)
      throws Exception {
    Path jdk =
        Path.of(System.getenv().getOrDefault("JAVA17_HOME", "/usr/lib/jvm/java-17-openjdk-amd64"));
    assumeTrue(
        Files.isDirectory(jdk) || System.getenv("CI") != null,
        "Skipped: there is no JDK 17 in " + jdk + "; set JAVA17_HOME");
    LoopbackHosts.install();
    Configuration conf = writeConfiguration(directory, Map.of());

    try (ChildJvm resourceManager =
        ChildJvm.startWithJdk(
            jdk, directory, buildServerClassPath(directory), buildServerArguments())) {
      resourceManager.awaitOutput("Transitioned to active state");

      assertThat(requestThreeContainers(conf))
          .hasSize(3)
          .allMatch(container -> container.getResource().equals(CONTAINER));
      assertThat(resourceManager.readOutput())
          .containsPattern("java = 17\\b")
          .contains("Placing tasks with OR-Tools min-cost flow")
          .doesNotContain("greedy placement");
    }
  }

  /**
   * Uses a separate JVM, because ResourceManagers that share a JVM never stop its metrics system.
   */
  @Test
  void prometheusMetricsSurviveStandbyAndReactivation(@TempDir Path directory) throws Exception {
    LoopbackHosts.install();
    Configuration conf =
        writeConfiguration(
            directory,
            Map.of(
                "hadoop.prometheus.endpoint.enabled",
                "true",
                YarnConfiguration.RM_HA_ENABLED,
                "true",
                YarnConfiguration.AUTO_FAILOVER_ENABLED,
                "false",
                YarnConfiguration.RM_HA_IDS,
                "rm1,rm2",
                YarnConfiguration.RM_HA_ID,
                "rm1",
                YarnConfiguration.RM_HOSTNAME + ".rm1",
                "localhost",
                YarnConfiguration.RM_HOSTNAME + ".rm2",
                "h2"));
    var userRequest = new StateChangeRequestInfo(RequestSource.REQUEST_BY_USER);
    URL prometheusUrl =
        URI.create("http://" + conf.get(YarnConfiguration.RM_WEBAPP_ADDRESS) + "/prom").toURL();

    try (ChildJvm resourceManager =
        ChildJvm.start(directory, buildServerClassPath(directory), buildServerArguments())) {
      resourceManager.awaitOutput("Starting Socket Reader #1");
      HAServiceProtocol admin =
          new RMHAServiceTarget(new YarnConfiguration(conf)).getProxy(conf, 60_000);
      admin.transitionToActive(userRequest);
      assertThat(readUrl(prometheusUrl)).containsPattern(ALLOCATION_METRIC_PATTERN + " 0\n");

      admin.transitionToStandby(userRequest);
      assertThat(readUrl(prometheusUrl))
          .contains("jvm_metrics")
          .doesNotContain("deadline_scheduler");

      admin.transitionToActive(userRequest);
      requestThreeContainers(conf);
      assertThat(readUrl(prometheusUrl)).containsPattern(ALLOCATION_METRIC_PATTERN + " [1-3]\n");
      assertThat(resourceManager.readOutput())
          .doesNotContain("restricted method", "sun.misc.Unsafe");
    }
  }

  private static String readUrl(URL url) throws IOException {
    try (InputStream in = url.openStream()) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8);
    }
  }

  private static String buildServerClassPath(Path confDirectory) throws IOException {
    List<String> classPath = new ArrayList<>(List.of(confDirectory.toString(), PLUGIN_JAR));
    classPath.addAll(listHadoopJars());
    return String.join(File.pathSeparator, classPath);
  }

  private static List<String> buildServerArguments() {
    return List.of(LoopbackHosts.getJvmOption(), ResourceManager.class.getName());
  }

  /** {@link RunJar} is what {@code yarn jar} starts. */
  @Test
  void runsCliCommandsThroughYarnJar(@TempDir Path directory) throws Exception {
    List<String> command =
        List.of(RunJar.class.getName(), PLUGIN_JAR, "check", HOME.resolve("conf").toString());
    try (ChildJvm check =
        ChildJvm.start(directory, String.join(File.pathSeparator, listHadoopJars()), command)) {
      assertThat(check.process().waitFor()).as(check.readOutput()).isZero();
      assertThat(check.readOutput()).contains("OR-Tools loads on this machine");
    }
  }

  /**
   * Writes the files of conf/ to {@code directory}, with free loopback ports and logging to
   * standard output.
   */
  private static Configuration writeConfiguration(Path directory, Map<String, String> settings)
      throws IOException {
    Configuration site = new Configuration(false);
    site.addResource(HOME.resolve("conf/yarn-site.xml").toUri().toURL());
    site.set("hadoop.tmp.dir", directory.toString());
    site.set(YarnConfiguration.FS_NODE_ATTRIBUTE_STORE_ROOT_DIR, directory + "/attributes");
    settings.forEach(site::set);
    List<ServerSocket> reservedSockets = new ArrayList<>();
    for (String key : YarnConfiguration.getServiceAddressConfKeys(site)) {
      reservedSockets.add(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
      String address = "localhost:" + reservedSockets.getLast().getLocalPort();
      site.set(key, address);
      site.set(key + ".rm1", address);
    }
    for (ServerSocket socket : reservedSockets) {
      socket.close();
    }
    try (OutputStream out = Files.newOutputStream(directory.resolve("yarn-site.xml"))) {
      site.writeXml(out);
    }
    Files.copy(
        HOME.resolve("conf/capacity-scheduler.xml"), directory.resolve("capacity-scheduler.xml"));
    Files.writeString(
        directory.resolve("log4j.properties"),
        """
        log4j.rootLogger=INFO,out
        log4j.appender.out=org.apache.log4j.ConsoleAppender
        log4j.appender.out.layout=org.apache.log4j.SimpleLayout
        """);
    Configuration conf = new YarnConfiguration();
    conf.addResource(site);
    return conf;
  }

  /**
   * Simulates a NodeManager and an unmanaged AM over Hadoop RPC, so that no container is launched.
   */
  private static List<Container> requestThreeContainers(Configuration conf) throws Exception {
    NodeId node = NodeId.newInstance("h1", 1);
    ResourceTracker tracker = ServerRMProxy.createRMProxy(conf, ResourceTracker.class);
    var registration =
        tracker.registerNodeManager(
            RegisterNodeManagerRequest.newInstance(
                node, 0, Resource.newInstance(8192, 8), "3.5.0", List.of(), List.of()));

    PrivilegedExceptionAction<List<Container>> requestAction =
        () -> {
          try (AMRMClient<ContainerRequest> amClient = AMRMClient.createAMRMClient()) {
            amClient.init(conf);
            amClient.start();
            amClient.registerApplicationMaster("localhost", 0, "");
            for (int i = 0; i < 3; i++) {
              amClient.addContainerRequest(
                  new ContainerRequest(CONTAINER, null, null, Priority.newInstance(1)));
            }
            List<Container> allocatedContainers = new ArrayList<>();
            for (int responseId = 0; allocatedContainers.size() < 3; responseId++) {
              NodeHealthStatus health = NodeHealthStatus.newInstance(true, "", 0);
              tracker.nodeHeartbeat(
                  NodeHeartbeatRequest.newInstance(
                      NodeStatus.newInstance(
                          node, responseId, List.of(), List.of(), health, null, null, List.of()),
                      registration.getContainerTokenMasterKey(),
                      registration.getNMTokenMasterKey(),
                      null));
              allocatedContainers.addAll(amClient.allocate(0).getAllocatedContainers());
              Thread.sleep(100);
            }
            return allocatedContainers;
          }
        };
    return submitUnmanagedApplication(conf).doAs(requestAction);
  }

  /** Submits an application with an unmanaged AM, and returns a user that has its AMRM token. */
  private static UserGroupInformation submitUnmanagedApplication(Configuration conf)
      throws Exception {
    try (YarnClient client = YarnClient.createYarnClient()) {
      client.init(conf);
      client.start();
      ApplicationSubmissionContext job =
          client.createApplication().getApplicationSubmissionContext();
      job.setUnmanagedAM(true);
      job.setAMContainerSpec(Records.newRecord(ContainerLaunchContext.class));
      job.setApplicationTags(Set.of("deadline=10m"));
      ApplicationId id = client.submitApplication(job);
      while (client.getApplicationReport(id).getYarnApplicationState()
              != YarnApplicationState.ACCEPTED
          || client.getApplicationAttempts(id).stream()
              .noneMatch(attempt ->
                  attempt.getYarnApplicationAttemptState()
                      == YarnApplicationAttemptState.LAUNCHED)) {
        Thread.sleep(100);
      }
      UserGroupInformation amUser = UserGroupInformation.createRemoteUser("master");
      amUser.addToken(client.getAMRMToken(id));
      return amUser;
    }
  }

  /** Hadoop and its libraries, without its test jars or the libraries that this module adds. */
  private static List<String> listHadoopJars() throws IOException {
    String jars = Files.readString(HOME.resolve("benchmarks/target/classpath.txt"));
    return Pattern.compile(File.pathSeparator)
        .splitAsStream(jars.strip())
        .filter(jar -> !jar.matches(".*(-tests\\.jar|/(picocli|bytebuddy|junit|mockito|jmh)/.*)"))
        .toList();
  }

  private static Set<String> listJarEntries(String jar) throws IOException {
    try (ZipFile zip = new ZipFile(jar)) {
      return zip.stream()
          .map(ZipEntry::getName)
          // Every jar has a manifest and licence texts, and nothing loads them by name.
          .filter(name -> !name.endsWith("/") && !name.matches("META-INF/[^/]*"))
          .collect(Collectors.toSet());
    }
  }
}
