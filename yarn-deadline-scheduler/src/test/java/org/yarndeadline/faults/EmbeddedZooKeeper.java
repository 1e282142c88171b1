package org.yarndeadline.faults;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;

/** A ZooKeeper server on loopback, used as a ResourceManager's state store. */
final class EmbeddedZooKeeper implements AutoCloseable {
  private final ZooKeeperServer server;
  private final ServerCnxnFactory connectionFactory;

  EmbeddedZooKeeper(Path dataDirectory) throws Exception {
    System.setProperty("zookeeper.forceSync", "no");
    System.setProperty("zookeeper.preAllocSize", "1024");
    connectionFactory =
        ServerCnxnFactory.createFactory(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 100);
    server = new ZooKeeperServer(dataDirectory.toFile(), dataDirectory.toFile(), 3_000);
    connectionFactory.startup(server);
  }

  /**
   * Returns the settings that enable ResourceManager recovery from this server, followed by {@code
   * settings}.
   */
  String[] buildRecoverySettings(String... settings) {
    return Stream.concat(
            Stream.of(
                "yarn.resourcemanager.zk-address=127.0.0.1:" + connectionFactory.getLocalPort(),
                "hadoop.zk.address=127.0.0.1:" + connectionFactory.getLocalPort(),
                "hadoop.zk.timeout-ms=60000",
                "yarn.resourcemanager.recovery.enabled=true",
                "yarn.resourcemanager.work-preserving-recovery.scheduling-wait-ms=0",
                "yarn.resourcemanager.store.class="
                    + "org.apache.hadoop.yarn.server.resourcemanager.recovery.ZKRMStateStore"),
            Stream.of(settings))
        .toArray(String[]::new);
  }

  /**
   * Expires the session that owns the ephemeral node at {@code path}, as a session timeout would.
   */
  void expireOwnerSession(String path) throws KeeperException {
    server.expire(server.getZKDatabase().statNode(path, null).getEphemeralOwner());
  }

  @Override
  public void close() {
    connectionFactory.shutdown();
  }
}
