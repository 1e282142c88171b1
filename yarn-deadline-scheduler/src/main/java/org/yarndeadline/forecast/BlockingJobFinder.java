package org.yarndeadline.forecast;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.model.Job;
import org.yarndeadline.model.Resources;
import org.yarndeadline.model.Snapshot;

/** Finds the application that uses the largest share of the resources that a job waits for. */
final class BlockingJobFinder {
  /** An application that uses less than this share is not reported. */
  private static final double MIN_SHARE = 0.1;

  /** The jobs of {@code user}, or of all users if it is null, in one queue and partition. */
  private record Scope(String queue, String partition, @Nullable String user) {}

  /** The two largest consumers, because the first may be the waiting job itself. */
  private static final class TopConsumers {
    @Nullable Job first;
    @Nullable Job second;
    long totalMb;
  }

  private final Snapshot snapshot;
  private final Map<Scope, TopConsumers> consumersByScope = new HashMap<>();
  private final Set<String> indexedPartitions = new HashSet<>();

  BlockingJobFinder(Snapshot snapshot) {
    this.snapshot = snapshot;
  }

  @Nullable Job findBlockingJob(Job job, WaitStatus wait) {
    String partition = job.mainPartition();
    Scope scope =
        switch (wait.reason()) {
          case QUEUE_MAXIMUM -> new Scope(wait.subject(), partition, null);
          case USER_LIMIT -> new Scope(job.queue(), partition, job.user());
          case GANG, NODE_RESERVED, JOBS_AHEAD, CLUSTER_FULL, FRAGMENTED_CAPACITY ->
              new Scope("root", partition, null);
          default -> null;
        };
    if (scope == null) {
      return null;
    }
    if (indexedPartitions.add(partition)) {
      snapshot.jobs().values().forEach(consumer -> addUsage(consumer, partition));
    }
    TopConsumers topConsumers = consumersByScope.getOrDefault(scope, new TopConsumers());
    Job consumer =
        topConsumers.first != null && topConsumers.first.id().equals(job.id())
            ? topConsumers.second
            : topConsumers.first;
    long memoryMb = getUsedMb(consumer, partition);
    return memoryMb >= MIN_SHARE * topConsumers.totalMb && memoryMb > getUsedMb(job, partition)
        ? consumer
        : null;
  }

  private void addUsage(Job consumer, String partition) {
    addUsage(consumer, new Scope(consumer.queue(), partition, consumer.user()));
    for (String path = consumer.queue();
        !path.isEmpty();
        path = path.substring(0, Math.max(0, path.lastIndexOf('.')))) {
      addUsage(consumer, new Scope(path, partition, null));
    }
  }

  private void addUsage(Job consumer, Scope scope) {
    TopConsumers topConsumers =
        consumersByScope.computeIfAbsent(scope, unused -> new TopConsumers());
    long memoryMb = getUsedMb(consumer, scope.partition());
    topConsumers.totalMb += memoryMb;
    if (memoryMb > getUsedMb(topConsumers.first, scope.partition())) {
      topConsumers.second = topConsumers.first;
      topConsumers.first = consumer;
    } else if (memoryMb > getUsedMb(topConsumers.second, scope.partition())) {
      topConsumers.second = consumer;
    }
  }

  private static long getUsedMb(@Nullable Job job, String partition) {
    Resources used = job == null ? null : job.used().get(partition);
    return used == null ? 0 : used.memoryMb();
  }
}
