package org.yarndeadline.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.server.resourcemanager.MockMemoryRMStateStore;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.records.ApplicationStateData;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.records.impl.pb.ApplicationStateDataPBImpl;
import org.yarndeadline.outcome.Outcome;

/**
 * A {@link TestCluster} whose ResourceManager can be restarted while no container runs. Its state
 * store is in memory, and its history in {@code directory}.
 */
public final class RestartableCluster implements AutoCloseable {
  /** Hadoop creates the store by reflection, so it finds its cluster here. */
  private static RestartableCluster current;

  private final Map<ApplicationId, ApplicationStateData> storedApps = new HashMap<>();
  private final Path directory;
  private final String[] settings;
  private TestCluster cluster;

  /** Retains the ended applications, with finish times from the test's clock. */
  public static final class SharedStateStore extends MockMemoryRMStateStore {
    @Override
    public synchronized RMState loadState() throws Exception {
      RMState state = super.loadState();
      current.storedApps.forEach((id, stored) -> {
        // A ResourceManager clears parts of what it recovers, so each gets a copy.
        ApplicationStateData copy = new ApplicationStateDataPBImpl(stored.getProto());
        copy.attempts.putAll(stored.attempts);
        state.getApplicationState().put(id, copy);
      });
      return state;
    }

    @Override
    public synchronized void updateApplicationStateInternal(
        ApplicationId id, ApplicationStateData state) throws Exception {
      super.updateApplicationStateInternal(id, state);
      if (state.getState() != null) {
        state.setFinishTime(current.cluster.getClock().getTime());
        ApplicationStateData copy = new ApplicationStateDataPBImpl(state.getProto());
        copy.attempts.putAll(state.attempts);
        current.storedApps.put(id, copy);
      }
    }
  }

  public RestartableCluster(Path directory, String... settings) throws Exception {
    this.directory = directory;
    this.settings = settings.clone();
    current = this;
    start(System.currentTimeMillis());
  }

  public TestCluster get() {
    return cluster;
  }

  /** Stops the ResourceManager cleanly, and starts another after {@code downSeconds}. */
  public void restart(int downSeconds) throws Exception {
    close();
    start(cluster.getClock().getTime() + 1000L * downSeconds);
  }

  /** Like {@link #restart}, but loses all that has not been saved yet. */
  public void crash(int downSeconds) throws Exception {
    Path history = directory.resolve("history");
    Path backup = directory.resolve("backup");
    FileUtils.copyDirectory(history.toFile(), backup.toFile());
    close();
    FileUtils.deleteDirectory(history.toFile());
    Files.move(backup, history);
    start(cluster.getClock().getTime() + 1000L * downSeconds);
  }

  /** Removes every ended application from the state store, as its limit eventually does. */
  public void evictEndedApplications() {
    storedApps.clear();
  }

  /** Returns every line of the stored record. */
  public List<Outcome> readOutcomes() throws IOException {
    try (Stream<Path> paths = Files.walk(directory)) {
      List<Outcome> outcomes = new ArrayList<>();
      for (Path part : paths.filter(path -> path.toFile().getName().startsWith("part-")).toList()) {
        Files.readAllLines(part).forEach(line -> outcomes.add(Outcome.parse(line).orElseThrow()));
      }
      return outcomes;
    }
  }

  public String readHistory() throws IOException {
    return Files.readString(directory.resolve("history/history.json"));
  }

  @Override
  public void close() {
    cluster.close();
    if (cluster.getScheduler().getCounters().getExceptionCount() > 0) {
      throw new AssertionError("The scheduler recorded an exception");
    }
  }

  private void start(long startMs) throws Exception {
    cluster =
        new TestCluster(
            TestCluster.applySettings(
                TestCluster.createConfiguration(
                    "deadline.history.path=" + directory.resolve("history/history.json").toUri(),
                    "deadline.history.save-interval=1d",
                    "yarn.resourcemanager.recovery.enabled=true",
                    "yarn.resourcemanager.store.class=" + SharedStateStore.class.getName(),
                    "yarn.resourcemanager.work-preserving-recovery.scheduling-wait-ms=0"),
                settings),
            startMs);
    cluster.addNodes(1, 16);
  }
}
