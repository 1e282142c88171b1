package org.yarndeadline.capacity;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.util.resource.DominantResourceCalculator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testing.TestJob;

/**
 * Compares the shares on DeadlineScheduler and CapacityScheduler for random queue trees and demand
 * without deadlines. Run more seeds with {@code -Dseeds=100}.
 */
class ShareCompatibilityTest {
  private static final int TOLERANCE_CONTAINERS = 2;
  private static final int SLOTS_PER_NODE = 16;
  private static final List<String> USERS = List.of("ann", "bob", "cy");

  private record Demand(String queue, String user, int taskCount) {}

  /**
   * Container counts, keyed by queue path in {@code queues}, and by queue path and user in {@code
   * users}.
   */
  private record Shares(Map<String, Integer> queues, Map<String, Integer> users) {}

  private final List<String> settings = new ArrayList<>();
  private final List<Demand> demands = new ArrayList<>();
  private int nodeCount;
  private int containerGb;

  static IntStream seeds() {
    return IntStream.rangeClosed(1, Integer.getInteger("seeds", 6));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void queueSharesMatchCapacitySchedulerAndUserSharesMatchUnderItsPolicy(int seed)
      throws Exception {
    generateScenario(new SplittableRandom(seed));
    Shares expected =
        runToSteadyState(YarnConfiguration.RM_SCHEDULER + "=" + CapacityScheduler.class.getName());
    assertThat(expected.queues().get("root")).isGreaterThan(demands.size());
    assertSharesClose(runToSteadyState("deadline.policy=deadline").queues(), expected.queues());
    Shares underCapacityPolicy = runToSteadyState("deadline.policy=stock");
    assertSharesClose(underCapacityPolicy.queues(), expected.queues());
    assertSharesClose(underCapacityPolicy.users(), expected.users());
  }

  @Test
  void sizeBasedWeightSharesMatchCapacityScheduler() throws Exception {
    nodeCount = 12;
    containerGb = 1;
    settings.add("root.default.ordering-policy=fair");
    settings.add("root.default.ordering-policy.fair.enable-size-based-weight=true");
    demands.add(new Demand("root.default", "ann", 100));
    demands.add(new Demand("root.default", "bob", 100_000));

    Shares expected =
        runToSteadyState(YarnConfiguration.RM_SCHEDULER + "=" + CapacityScheduler.class.getName());

    assertThat(expected.users().get("root.default bob")).isGreaterThan(110);
    assertSharesClose(runToSteadyState("deadline.policy=stock").users(), expected.users());
    assertSharesClose(runToSteadyState("deadline.policy=deadline").users(), expected.users());
  }

  private void assertSharesClose(Map<String, Integer> actual, Map<String, Integer> expected) {
    assertThat(expected)
        .as(
            "actual shares are %s, for %s on %d nodes with %s",
            actual, demands, nodeCount, settings)
        .allSatisfy((name, share) ->
            assertThat(actual.get(name)).as(name).isCloseTo(share, within(TOLERANCE_CONTAINERS)));
  }

  private void generateScenario(SplittableRandom random) {
    nodeCount = random.nextInt(6, 14);
    containerGb = random.nextInt(1, 3);
    if (random.nextBoolean()) {
      settings.add(
          "yarn.scheduler.capacity.resource-calculator="
              + DominantResourceCalculator.class.getName());
    }
    generateChildQueues("root", random.nextBoolean(), random);
  }

  private void generateChildQueues(String parent, boolean useWeights, SplittableRandom random) {
    List<String> names = List.of("a", "b", "c").subList(0, random.nextInt(2, 4));
    settings.add(parent + ".queues=" + String.join(",", names));
    int remainingPercent = 100;
    for (int childIndex = 0; childIndex < names.size(); childIndex++) {
      String path = parent + "." + names.get(childIndex);
      int remainingSiblings = names.size() - 1 - childIndex;
      int percent =
          remainingSiblings == 0
              ? remainingPercent
              : random.nextInt(15, remainingPercent - 15 * remainingSiblings + 1);
      remainingPercent -= percent;
      settings.add(path + ".capacity=" + percent + (useWeights ? "w" : ""));
      if (random.nextInt(3) == 0) {
        settings.add(path + ".maximum-capacity=" + random.nextInt(percent + 1, 101));
      }
      if (parent.equals("root") && random.nextBoolean()) {
        generateChildQueues(path, useWeights, random);
      } else {
        generateLeafQueue(path, random);
      }
    }
  }

  private void generateLeafQueue(String path, SplittableRandom random) {
    settings.add(path + ".user-limit-factor=" + pickRandom(random, "1", "2", "10", "-1"));
    settings.add(path + ".minimum-user-limit-percent=" + pickRandom(random, "100", "50", "20"));
    settings.add(path + ".ordering-policy=" + pickRandom(random, "fifo", "fifo", "fair"));
    settings.add(path + ".user-settings.bob.weight=" + pickRandom(random, "1", "1", "0.5"));
    for (int remainingJobs = random.nextInt(demands.isEmpty() ? 1 : 0, 4);
        remainingJobs > 0;
        remainingJobs--) {
      int taskCount = random.nextInt(3) == 0 ? random.nextInt(1, 20) : 300;
      demands.add(new Demand(path, USERS.get(random.nextInt(USERS.size())), taskCount));
    }
  }

  private static String pickRandom(SplittableRandom random, String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private Shares runToSteadyState(String schedulerSetting) throws Exception {
    YarnConfiguration conf = TestCluster.createConfiguration(settings.toArray(String[]::new));
    TestCluster.applySettings(
        conf,
        schedulerSetting,
        "yarn.scheduler.capacity.schedule-asynchronously.enable=false",
        "yarn.scheduler.capacity.per-node-heartbeat.maximum-offswitch-assignments=100");
    try (TestCluster cluster = new TestCluster(conf)) {
      cluster.addNodes(nodeCount, SLOTS_PER_NODE * containerGb);
      List<TestJob> jobs = new ArrayList<>();
      for (Demand demand : demands) {
        jobs.add(
            cluster.submitJob(
                cluster
                    .newJob()
                    .withQueue(demand.queue())
                    .withUser(demand.user())
                    .withResource(Resource.newInstance((long) containerGb * TestCluster.GB, 1))));
      }
      cluster.runFor(2);
      for (int jobIndex = 0; jobIndex < jobs.size(); jobIndex++) {
        assertThat(jobs.get(jobIndex).isRunning()).as("%s runs", demands.get(jobIndex)).isTrue();
        jobs.get(jobIndex).requestContainers(demands.get(jobIndex).taskCount(), containerGb);
      }
      cluster.runFor(4);
      return computeShares(jobs);
    }
  }

  private Shares computeShares(List<TestJob> jobs) {
    Shares shares = new Shares(new TreeMap<>(), new TreeMap<>());
    for (int jobIndex = 0; jobIndex < jobs.size(); jobIndex++) {
      Demand demand = demands.get(jobIndex);
      int containerCount = jobs.get(jobIndex).getRunningContainers().size() + 1;
      shares.users().merge(demand.queue() + " " + demand.user(), containerCount, Integer::sum);
      for (String path = demand.queue();
          !path.isEmpty();
          path = path.substring(0, Math.max(0, path.lastIndexOf('.')))) {
        shares.queues().merge(path, containerCount, Integer::sum);
      }
    }
    return shares;
  }
}
