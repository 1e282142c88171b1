package org.yarndeadline.yarn.index;

import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractParentQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.FairOrderingPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.IteratorSelector;
import org.apache.hadoop.yarn.util.resource.Resources;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.model.Job;
import org.yarndeadline.model.Leaf;
import org.yarndeadline.model.Partition;
import org.yarndeadline.model.Queue;
import org.yarndeadline.model.QueueSettings;
import org.yarndeadline.settings.SettingValues;

/**
 * A queue that has jobs in its subtree. Its values are read from YARN's resource accounting in each
 * round.
 */
final class QueueEntry {
  final String path;
  final @Nullable QueueEntry parent;
  final Map<String, QueueEntry> children = new TreeMap<>();

  /** In order of arrival. Only a leaf has any. */
  final List<JobEntry> jobs = new ArrayList<>();

  CSQueue queue;
  long revision;
  int activeJobCount;

  /** Cached; reset to null whenever a job in this queue changes. */
  @Nullable Set<String> activeUsers;

  private @Nullable SettingValues settingsSource;
  private @Nullable QueueSettings settings;
  private boolean explicitOrder;
  private boolean preemptible;
  private boolean sizeBasedWeight;

  private final List<Job> jobView =
      new AbstractList<>() {
        @Override
        public Job get(int index) {
          return jobs.get(index).getJob();
        }

        @Override
        public int size() {
          return jobs.size();
        }
      };

  QueueEntry(CSQueue queue, @Nullable QueueEntry parent) {
    this.queue = queue;
    this.parent = parent;
    path = queue.getQueuePath();
  }

  /** Compares by identity first, because Hadoop builds the path string on every call. */
  @SuppressWarnings("ReferenceEquality")
  boolean matchesQueue(CSQueue other) {
    return queue == other || path.equals(other.getQueuePath());
  }

  Queue readQueue(String partition, ResourceTypes types, SettingValues values, Configuration conf) {
    List<Queue> childQueues = new ArrayList<>(children.size());
    for (QueueEntry child : children.values()) {
      childQueues.add(child.readQueue(partition, types, values, conf));
    }
    Set<String> labels = queue.getAccessibleNodeLabels();
    return new Queue(
        path,
        types.fromYarn(queue.getQueueResourceQuotas().getEffectiveMinResource(partition)),
        types.fromYarn(getMaximumResource(partition)),
        types.fromYarn(queue.getQueueResourceUsage().getUsed(partition)),
        types.fromYarn(queue.getQueueResourceUsage().getPending(partition)),
        QueuePriorities.getEffectivePriority(queue),
        partition.isEmpty()
            || (labels != null && (labels.contains("*") || labels.contains(partition))),
        childQueues,
        queue instanceof AbstractLeafQueue leaf ? readLeaf(leaf, values, conf) : null,
        queue instanceof AbstractLeafQueue leaf
            ? leaf.getUsersManager().getUsageRatio(partition)
            : 0);
  }

  /**
   * For a parent queue, resources marked killable by lazy preemption count as headroom: commit
   * kills them on demand.
   */
  private Resource getMaximumResource(String partition) {
    Resource maximum = queue.getQueueResourceQuotas().getEffectiveMaxResource(partition);
    return queue instanceof AbstractParentQueue parentQueue
        ? Resources.add(maximum, parentQueue.getTotalKillableResource(partition))
        : maximum;
  }

  private Leaf readLeaf(AbstractLeafQueue leaf, SettingValues values, Configuration conf) {
    if (settings == null || settingsSource != values) {
      settingsSource = values;
      settings = values.getQueueSettings(path);
      String orderKey = CapacitySchedulerConfiguration.PREFIX + path + ".ordering-policy";
      explicitOrder = conf.get(orderKey) != null;
      sizeBasedWeight =
          conf.getBoolean(orderKey + "." + FairOrderingPolicy.ENABLE_SIZE_BASED_WEIGHT, false);
      preemptible = isPreemptible(path, conf);
      revision++;
    }
    if (activeUsers == null) {
      activeUsers = ActiveUsers.readUserNames(leaf);
    }
    boolean fair =
        CapacitySchedulerConfiguration.FAIR_APP_ORDERING_POLICY.equals(
            leaf.getOrderingPolicy().getConfigName());
    return new Leaf(
        path,
        settings,
        leaf.getUserLimit() / 100.0,
        leaf.getUserLimitFactor(),
        new Leaf.StockOrder(
            explicitOrder || fair,
            fair,
            fair && sizeBasedWeight,
            () -> getCapacitySchedulerOrder(leaf, fair && values.isWatchMode())),
        jobView,
        activeUsers,
        preemptible,
        revision);
  }

  /**
   * Reads the key directly, because Hadoop's getter reports "disabled" whenever its preemption
   * monitor is off.
   */
  private static boolean isPreemptible(String path, Configuration conf) {
    String value =
        conf.getTrimmed(CapacitySchedulerConfiguration.PREFIX + path + ".disable_preemption");
    if (value != null) {
      return !Boolean.parseBoolean(value);
    }
    return !path.contains(".") || isPreemptible(path.substring(0, path.lastIndexOf('.')), conf);
  }

  /**
   * The fair policy's assignment iterator sorts again and refreshes the cached sort keys, which
   * changes CapacityScheduler's next allocation. With {@code useLastSort}, neither happens.
   */
  private static List<String> getCapacitySchedulerOrder(
      AbstractLeafQueue leaf, boolean useLastSort) {
    List<String> ids = new ArrayList<>();
    IteratorSelector selector = new IteratorSelector();
    selector.setPartition(Partition.DEFAULT);
    leaf.getReadLock().lock();
    try {
      Iterator<FiCaSchedulerApp> apps =
          useLastSort
              ? leaf.getOrderingPolicy().getSchedulableEntities().iterator()
              : leaf.getOrderingPolicy().getAssignmentIterator(selector);
      apps.forEachRemaining(app -> ids.add(app.getId()));
    } finally {
      leaf.getReadLock().unlock();
    }
    return ids;
  }
}
