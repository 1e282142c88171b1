package org.yarndeadline.sites;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.log4j.Level;
import org.apache.log4j.LogManager;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.yarndeadline.DeadlineScheduler;

/**
 * Runs generated sites on CapacityScheduler and on DeadlineScheduler, which must not regress
 * against it. The system properties {@code sites.first} and {@code sites.count} select the seeds.
 */
class GeneratedSitesTest {
  private static final long FIRST_SEED = Long.getLong("sites.first", 1);
  private static final int SEED_COUNT = Integer.getInteger("sites.count", 8);

  /** CapacityScheduler warns at each heartbeat of a node that is too small for a request. */
  @BeforeAll
  static void logOnlyErrors() {
    LogManager.getLoggerRepository().setThreshold(Level.ERROR);
  }

  @AfterAll
  static void restoreLogThreshold() {
    LogManager.getLoggerRepository().setThreshold(Level.ALL);
  }

  @Test
  void generatedSitesHaveNoIdleCapacityStarvationOrIncorrectStatus() throws Exception {
    Map<String, List<Long>> seedsByKind = new TreeMap<>();
    for (long seed = FIRST_SEED; seed < FIRST_SEED + SEED_COUNT; seed++) {
      for (String kind : findFailedChecks(SiteGenerator.generate(seed))) {
        seedsByKind.computeIfAbsent(kind, _ -> new ArrayList<>()).add(seed);
      }
    }
    long failedSeedCount = seedsByKind.values().stream().flatMap(List::stream).distinct().count();
    assertThat(seedsByKind)
        .as("%d of %d seeds fail; by kind", failedSeedCount, SEED_COUNT)
        .isEmpty();
  }

  @ParameterizedTest(name = "{1}")
  @CsvSource({
    "192, consecutive locality delays for one node",
    "197, locality delay while a node is reserved",
    "230, a user limit that CapacityScheduler rounds up",
    "418, a failing job that avoids the node with available resources",
    "674, a starved AM and a node reservation blocked by non-terminating executors",
    "735, a gang whose reserved capacity stays fragmented",
    "927, a starved job while small tasks exhaust the node reservation limit",
    "948, a gang that needs GPUs"
  })
  void regressionSeedsViolateNoInvariant(long seed, String description) throws Exception {
    assertThat(findFailedChecks(SiteGenerator.generateBase(seed))).as(description).isEmpty();
  }

  @ParameterizedTest(name = "{1}")
  @CsvSource({
    "132, a container that fits exactly beside an expected run",
    "186, a gang that exceeds its user limit",
    "271, an arrival margin learned from smaller containers",
    "354, node reservations while a node is overcommitted",
    "361, reservations that exceed their maximum share of the GPUs",
    "381, a gang that needs part of another queue's guarantee",
    "671, a node reservation beside an expected run",
    "776, a user limit that is rounded up to the minimum allocation",
    "785, a starved gang that waits for jobs that it keeps from growing",
    "791, a large container while a node is overcommitted",
    "831, an arrival margin after the cluster has shrunk"
  })
  void regressionSeedsWithReservationsViolateNoInvariant(long seed, String description)
      throws Exception {
    assertThat(findFailedChecks(SiteGenerator.generate(seed))).as(description).isEmpty();
  }

  @Test
  void runIsDeterministicForSeed() throws Exception {
    Site site = SiteGenerator.generate(FIRST_SEED);
    assertThat(recordProgressByTick(site)).isEqualTo(recordProgressByTick(site));
  }

  @Test
  void watchModeChangesNoAllocation() throws Exception {
    for (long seed = FIRST_SEED; seed < FIRST_SEED + SEED_COUNT; seed++) {
      assertWatchModeChangesNoAllocation(seed);
    }
  }

  /** Here, an earlier sort of a fair-ordered queue would give a container to another job. */
  @Test
  void watchModeDoesNotSortFairQueues() throws Exception {
    assertWatchModeChangesNoAllocation(14);
  }

  private static void assertWatchModeChangesNoAllocation(long seed) throws Exception {
    Site site = SiteGenerator.generate(seed);
    List<String> expected = recordAllocations(site, CapacityScheduler.class);

    assertThat(expected).isNotEmpty();
    assertThat(recordAllocations(site, DeadlineScheduler.class))
        .as("seed %d", seed)
        .isEqualTo(expected);
  }

  /**
   * Runs {@code site} and returns each container and node reservation, with its node, size and time
   * of first observation.
   */
  private static List<String> recordAllocations(
      Site site, Class<? extends CapacityScheduler> scheduler) throws Exception {
    List<String> allocations = new ArrayList<>();
    Set<ContainerId> seen = new HashSet<>();
    try (SiteRun run = new SiteRun(site, scheduler, "deadline.mode=watch")) {
      run.runToCompletion(() ->
          run.getScheduler().getAllNodes().stream()
              .flatMap(node ->
                  Stream.concat(
                      node.getCopiedListOfRunningContainers().stream(),
                      Stream.ofNullable(node.getReservedContainer())))
              .filter(container -> seen.add(container.getContainerId()))
              .sorted(Comparator.comparing(RMContainer::getContainerId))
              .forEach(container ->
                  allocations.add(
                      "%d s: %s on %s, %s"
                          .formatted(
                              run.getNowSeconds(),
                              container.getContainerId(),
                              container.getNodeId(),
                              container.getContainer().getResource()))));
      if (run.getScheduler() instanceof DeadlineScheduler deadlineScheduler) {
        assertThat(deadlineScheduler.getCounters().getExceptionCount()).isZero();
      }
    }
    return allocations;
  }

  /**
   * Runs all checks on {@code site}, prints the first violation of each, and returns the names of
   * the failed checks.
   */
  private static Set<String> findFailedChecks(Site site) throws Exception {
    List<JobProgress> baselineProgress;
    try (SiteRun run = new SiteRun(site, CapacityScheduler.class)) {
      run.runToCompletion(() -> {});
      baselineProgress = JobProgress.collectAll(run);
    }
    Map<String, InvariantCheck> checks = new TreeMap<>();
    checks.put("idle capacity", new IdleCapacityCheck(baselineProgress));
    checks.put("starvation", new StarvationCheck(baselineProgress));
    checks.put("minimum share", new MinimumShareCheck(baselineProgress));
    checks.put("reservation without an owner", new ReservationOwnerCheck());
    checks.put("rejected commits", new RejectedCommitCheck());
    checks.put("incorrect wait reason", new WaitReasonCheck());
    checks.put(
        "fault",
        snapshot ->
            Optional.of("a scheduling round threw an exception; see the log")
                .filter(_ -> snapshot.scheduler.getCounters().getExceptionCount() > 0));
    Set<String> failedKinds = new TreeSet<>();
    try (SiteRun run = new SiteRun(site, DeadlineScheduler.class)) {
      run.runToCompletion(() -> {
        TickSnapshot snapshot = new TickSnapshot(run);
        checks.forEach((kind, check) -> {
          Optional<String> failure =
              failedKinds.contains(kind) ? Optional.empty() : check.findViolation(snapshot);
          if (failure.isPresent()) {
            failedKinds.add(kind);
            System.out.printf(
                "Seed %d, %s at %d s: %s%n%s",
                site.seed(), kind, run.getNowSeconds(), failure.get(), snapshot.describeState());
          }
        });
      });
    }
    if (!failedKinds.isEmpty()) {
      System.out.printf("Site of seed %d:%n%s", site.seed(), site);
    }
    return failedKinds;
  }

  private static List<List<JobProgress>> recordProgressByTick(Site site) throws Exception {
    List<List<JobProgress>> ticks = new ArrayList<>();
    try (SiteRun run = new SiteRun(site, DeadlineScheduler.class)) {
      run.runToCompletion(() -> ticks.add(JobProgress.collectAll(run)));
    }
    return ticks;
  }
}
