package org.yarndeadline.benchmarks.demo;

import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.util.ClassUtil;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.api.ApplicationInitializationContext;
import org.apache.hadoop.yarn.server.api.ApplicationTerminationContext;
import org.apache.hadoop.yarn.server.api.AuxiliaryService;
import org.yarndeadline.frameworks.spark.ShuffleService;

/** Runs the programs of one Spark release against a {@link MiniCluster}. */
public final class SparkInstallation implements AutoCloseable {
  /** Short-lived JVMs on few cores. Spark sets the heap itself. */
  private static final String JVM_OPTIONS = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

  private static final String SHUFFLE_SERVICE = "spark_shuffle";

  /**
   * The settings with which a cluster accepts executors that use a shuffle service. NodeManagers
   * require an auxiliary service of that name, and {@link #startShuffleService} does its work.
   */
  public static final Map<String, String> CLUSTER_SETTINGS =
      Map.of(
          YarnConfiguration.NM_AUX_SERVICES,
          "mapreduce_shuffle," + SHUFFLE_SERVICE,
          YarnConfiguration.NM_AUX_SERVICE_FMT.formatted(SHUFFLE_SERVICE),
          ShuffleServiceName.class.getName());

  private final Path home;
  private final Path clusterDirectory;
  private final List<Process> processes = new ArrayList<>();

  /** Uses the jars in {@code home}'s directory {@code jars}. */
  public SparkInstallation(Path home, MiniCluster cluster) throws IOException {
    this.home = home.toRealPath();
    clusterDirectory = requireNonNull(cluster.getClientScript().getParent());
  }

  /** Starts a shuffle service on each host, and returns the settings with which a job uses it. */
  public List<String> startShuffleService(Path log) throws IOException {
    int port;
    try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = socket.getLocalPort();
    }
    List<String> arguments =
        new ArrayList<>(List.of(ShuffleService.class.getName(), String.valueOf(port)));
    arguments.addAll(LoopbackHosts.NAMES);
    startJava(arguments, log);
    return List.of("spark.shuffle.service.enabled=true", "spark.shuffle.service.port=" + port);
  }

  /**
   * Starts {@code spark-submit} in cluster mode, with containers of 1 GB unless {@code settings}
   * enlarge them. The process ends with the application.
   */
  public Process submitJob(
      Class<?> mainClass, List<String> settings, List<String> jobArguments, Path log)
      throws IOException {
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "org.apache.spark.deploy.SparkSubmit",
                "--master=yarn",
                "--deploy-mode=cluster",
                "--class=" + mainClass.getName()));
    Stream.concat(
            Stream.of(
                "spark.yarn.jars=local:" + getJarPattern(),
                "spark.yarn.populateHadoopClasspath=false",
                "spark.yarn.maxAppAttempts=1",
                "spark.executor.memory=512m",
                "spark.driver.memory=512m",
                "spark.executor.extraJavaOptions=" + JVM_OPTIONS,
                "spark.driver.extraJavaOptions=" + JVM_OPTIONS,
                "spark.ui.enabled=false",
                "spark.yarn.appMasterEnv.SPARK_LOCAL_IP=127.0.0.1",
                "spark.executorEnv.SPARK_LOCAL_IP=127.0.0.1"),
            settings.stream())
        .forEach(setting -> arguments.addAll(List.of("--conf", setting)));
    arguments.add(getJobJar());
    arguments.addAll(jobArguments);
    return startJava(arguments, log);
  }

  /** Ends the processes that it has started. */
  @Override
  public void close() {
    processes.forEach(Process::destroyForcibly);
  }

  private Process startJava(List<String> arguments, Path log) throws IOException {
    String confDirectory = clusterDirectory.resolve("conf").toString();
    List<String> command =
        new ArrayList<>(
            List.of(
                clusterDirectory.resolve("jdk/bin/java").toString(),
                "@" + clusterDirectory.resolve("jvm-options"),
                "-XX:TieredStopAtLevel=1",
                "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
                "-cp",
                String.join(File.pathSeparator, confDirectory, getJarPattern(), getJobJar())));
    command.addAll(arguments);
    var builder = new ProcessBuilder(command);
    builder.environment().put("HADOOP_CONF_DIR", confDirectory);
    builder.environment().put("SPARK_HOME", home.toString());
    builder.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
    processes.add(
        builder
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()))
            .start());
    return processes.getLast();
  }

  private String getJarPattern() {
    return home.resolve("jars") + "/*";
  }

  private static String getJobJar() {
    return requireNonNull(ClassUtil.findContainingJar(ShuffleService.class));
  }

  /** An auxiliary service that only makes its name known to a NodeManager. */
  public static final class ShuffleServiceName extends AuxiliaryService {
    /** Called by each NodeManager. */
    public ShuffleServiceName() {
      super(SHUFFLE_SERVICE);
    }

    @Override
    public void initializeApplication(ApplicationInitializationContext context) {}

    @Override
    public void stopApplication(ApplicationTerminationContext context) {}

    @Override
    public ByteBuffer getMetaData() {
      return ByteBuffer.allocate(0);
    }
  }
}
