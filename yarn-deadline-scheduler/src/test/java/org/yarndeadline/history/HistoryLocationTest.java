package org.yarndeadline.history;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.FileSystemRMStateStore;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.yarndeadline.settings.SettingValues;
import org.yarndeadline.testing.TestCluster;

class HistoryLocationTest {
  @ParameterizedTest
  @CsvSource({
    "file:///, '', file:/var/hadoop/yarn/deadline/prod/history.json",
    "hdfs://127.0.0.1, '', yarn-deadline/prod/history.json",
    "hdfs://127.0.0.1, /rmstore, /rmstore/deadline/prod/history.json",
    "hdfs://127.0.0.1, file:///rmstore, yarn-deadline/prod/history.json",
    "file:///, file:///rmstore, file:/rmstore/deadline/prod/history.json"
  })
  void defaultIsOnSharedStorageWhereTheClusterHasIt(
      String defaultFileSystem, String stateStoreUri, String expectedPath) {
    Configuration conf =
        TestCluster.createConfiguration(
            "hadoop.tmp.dir=/var/hadoop",
            "yarn.resourcemanager.cluster-id=prod",
            "fs.defaultFS=" + defaultFileSystem,
            "yarn.resourcemanager.recovery.enabled=" + !stateStoreUri.isEmpty(),
            "yarn.resourcemanager.store.class=" + FileSystemRMStateStore.class.getName(),
            "yarn.resourcemanager.fs.state-store.uri=" + stateStoreUri);

    HistoryLocation location = HistoryLocation.of(new SettingValues(Map.of()), conf).orElseThrow();

    assertThat(location.path()).hasToString(expectedPath);
  }
}
