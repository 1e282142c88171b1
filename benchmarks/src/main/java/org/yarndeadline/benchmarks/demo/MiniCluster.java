package org.yarndeadline.benchmarks.demo;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import net.bytebuddy.agent.ByteBuddyAgent;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.server.datanode.DataNode;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.v2.hs.JobHistoryServer;
import org.apache.hadoop.mapreduce.v2.jobhistory.JHAdminConfig;
import org.apache.hadoop.service.Service;
import org.apache.hadoop.util.ShutdownHookManager;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.MiniYARNCluster;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.log4j.Level;
import org.apache.log4j.LogManager;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * HDFS, YARN and a job history server in this JVM: three loopback hosts of three 1 GB containers
 * each. Closing it, or the JVM's exit, ends every container and deletes every file. Linux only.
 *
 * <p>The first one must start before the JVM first uses the network, and only one may run at once.
 */
public final class MiniCluster implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(MiniCluster.class);

  /** Above all of Hadoop's own hooks, which close file systems that the daemons still use. */
  private static final int SHUTDOWN_PRIORITY = 100;

  /** Shutdown takes seconds; this timeout applies only to a daemon that hangs. */
  private static final int SHUTDOWN_TIMEOUT_SECONDS = 60;

  private final ClusterDirectory directory;
  private final Configuration conf;
  private final Deque<AutoCloseable> daemons = new ArrayDeque<>();
  private final DistributedFileSystem hdfs;
  private final List<InetSocketAddress> dataNodes;
  private final ResourceManager resourceManager;
  private volatile boolean closing;

  /**
   * Starts a cluster.
   *
   * @param confDirectory contains {@code yarn-site.xml} and {@code capacity-scheduler.xml}
   * @param settings override both those files and the cluster's own settings
   */
  public MiniCluster(Path confDirectory, SchedulerChoice scheduler, Map<String, String> settings)
      throws IOException {
    LoopbackHosts.install();
    LoopbackAgent.premain(null, ByteBuddyAgent.install());
    // Ctrl-C waits here for the daemon that is starting, and no further one starts.
    synchronized (daemons) {
      ShutdownHookManager.get()
          .addShutdownHook(
              this::close, SHUTDOWN_PRIORITY, SHUTDOWN_TIMEOUT_SECONDS, TimeUnit.SECONDS);
      directory = ClusterDirectory.create();
      ClassLoader callerClassLoader = Thread.currentThread().getContextClassLoader();
      try {
        // The daemons' threads inherit it, so a refresh reads the same files.
        Thread.currentThread()
            .setContextClassLoader(createChildFirstClassLoader(confDirectory, callerClassLoader));
        // JobConf brings in MapReduce's defaults, which the shuffle service reads.
        conf = new YarnConfiguration(new JobConf());
        conf.addResource(Objects.requireNonNull(MiniCluster.class.getResource("mini-cluster.xml")));
        scheduler.applyTo(conf);
        directory.applyTo(conf);
        settings.forEach(conf::set);

        MiniDFSCluster dfs = startHdfs();
        hdfs = dfs.getFileSystem();
        dataNodes = dfs.getDataNodes().stream().map(MiniCluster::getTransferAddress).toList();
        // Of the YARN web apps in one JVM, only the last to start serves its pages.
        startHistoryServer();
        resourceManager = startYarn();
        directory.writeClient(conf);
      } catch (IOException | RuntimeException | LinkageError e) {
        close();
        throw e;
      } finally {
        Thread.currentThread().setContextClassLoader(callerClassLoader);
      }
    }
  }

  /** Returns the {@code conf/} directory of this checkout or release. */
  public static Path getBundledConfDirectory() {
    return Path.of(System.getProperty("yarndeadline.home"), "conf");
  }

  /** A copy of the settings that a client of this cluster needs. */
  public Configuration getConfiguration() {
    return new Configuration(conf);
  }

  public DistributedFileSystem getHdfs() {
    return hdfs;
  }

  /** Each host's DataNode, for choosing where a block goes. */
  public List<InetSocketAddress> getDataNodes() {
    return dataNodes;
  }

  public ResourceManager getResourceManager() {
    return resourceManager;
  }

  /** A script that works like the {@code hadoop} command, for this cluster. */
  public Path getClientScript() {
    return directory.getClientScript();
  }

  @Override
  public void close() {
    closing = true;
    synchronized (daemons) {
      while (!daemons.isEmpty()) {
        try {
          daemons.pop().close();
        } catch (Exception e) {
          LOG.warn("A daemon did not stop cleanly", e);
        }
      }
      directory.delete();
    }
  }

  /**
   * Returns a class loader that looks for resources in {@code confDirectory} first. Hadoop reads
   * its configuration from the class path, where its test jars define other queues.
   */
  private static ClassLoader createChildFirstClassLoader(Path confDirectory, ClassLoader parent)
      throws IOException {
    return new URLClassLoader(new URL[] {confDirectory.toUri().toURL()}, parent) {
      @Override
      public @Nullable URL getResource(String name) {
        URL localResource = findResource(name);
        return localResource == null ? super.getResource(name) : localResource;
      }
    };
  }

  private MiniDFSCluster startHdfs() throws IOException {
    requireNotClosing();
    // It would log 6,000 lines about its locks.
    LogManager.getLogger("org.apache.hadoop.hdfs.server.datanode.fsdataset").setLevel(Level.WARN);
    MiniDFSCluster dfs =
        new MiniDFSCluster.Builder(
                new Configuration(conf), directory.root().resolve("hdfs").toFile())
            .numDataNodes(LoopbackHosts.NAMES.size())
            .hosts(LoopbackHosts.NAMES.toArray(String[]::new))
            .build();
    daemons.push(dfs);
    LoopbackHosts.restoreAfterHdfsStart();
    FileSystem.setDefaultUri(conf, dfs.getURI());
    return dfs;
  }

  private ResourceManager startYarn() throws IOException {
    requireNotClosing();
    MiniYARNCluster yarn =
        new MiniYARNCluster("yarn", LoopbackHosts.NAMES.size(), 1, 1, /* nMWebEnabled= */ false);
    daemons.push(() -> stopYarn(yarn));
    // Jobs' tracking links take this port before the web app starts, so it cannot be left as 0.
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      conf.set(YarnConfiguration.RM_WEBAPP_ADDRESS, "localhost:" + socket.getLocalPort());
    }
    yarn.init(conf);
    // The ResourceManager comes first, then the NodeManagers.
    List<Service> services = yarn.getServices();
    services.get(0).start();
    for (int i = 0; i < LoopbackHosts.NAMES.size(); i++) {
      requireNotClosing();
      String host = LoopbackHosts.NAMES.get(i);
      yarn.getNodeManager(i).getConfig().set(YarnConfiguration.NM_ADDRESS, host + ":0");
      System.setProperty(LoopbackAgent.HOST_PROPERTY, host);
      services.get(i + 1).start();
    }
    System.clearProperty(LoopbackAgent.HOST_PROPERTY);
    yarn.start();
    // If enabled, each client sends its own class path for the containers to use.
    conf.setBoolean(YarnConfiguration.IS_MINI_YARN_CLUSTER, false);
    return yarn.getResourceManager();
  }

  private void stopYarn(MiniYARNCluster yarn) {
    try {
      // With the ResourceManager gone first, nothing replaces a killed container.
      yarn.stopResourceManager(0);
      ContainerProcesses.killAll(directory.root());
      yarn.stop();
    } finally {
      ContainerProcesses.killAll(directory.root());
    }
  }

  /** A finished job's counters and status are served from here. */
  private void startHistoryServer() throws IOException {
    requireNotClosing();
    JobHistoryServer history = new JobHistoryServer();
    daemons.push(history);
    history.init(conf);
    history.start();
    conf.setSocketAddr(
        JHAdminConfig.MR_HISTORY_ADDRESS, history.getClientService().getBindAddress());
  }

  private void requireNotClosing() throws IOException {
    if (closing) {
      throw new IOException("MiniCluster was closed during startup");
    }
  }

  /**
   * The NameNode identifies a DataNode by the address that it registered from, not by its host
   * name.
   */
  private static InetSocketAddress getTransferAddress(DataNode node) {
    return new InetSocketAddress(InetAddress.getLoopbackAddress(), node.getXferPort());
  }
}
