package org.yarndeadline.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.yarndeadline.testing.RestartableCluster;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testing.TestJob;

/** Every job and every run has exactly one correct outcome, across restarts and clock steps. */
class OutcomeRecoveryTest {
  private static final int DEADLINE_SECONDS = 300;

  @TempDir Path directory;
  @AutoClose private RestartableCluster site;

  @ParameterizedTest
  @ValueSource(longs = {1, 3})
  void randomRestartsAndClockStepsLeaveOneCorrectOutcomeEach(long seed) throws Exception {
    site = new RestartableCluster(directory);
    Random random = new Random(seed);
    List<String> expected = new ArrayList<>();
    int maxStageCount = 0;
    for (int run = 0; run < 5; run++) {
      int stageCount = 1 + random.nextInt(3);
      // Without the tag, a run that lacks the last stages of earlier ones is abandoned.
      boolean tagsFinalStage = stageCount < maxStageCount || random.nextInt(3) == 0;
      maxStageCount = Math.max(maxStageCount, stageCount);
      long startMs = getNowMs();
      long deadlineMs = startMs + 1000L * DEADLINE_SECONDS;
      String lastId = "";
      long endMs = 0;
      for (int stage = 0; stage < stageCount; stage++) {
        TestJob job = startStage("stage" + stage, run, tagsFinalStage && stage == stageCount - 1);
        advanceTime(20 + random.nextInt(150));
        job.completeSuccessfully();
        lastId = job.getApp().getApplicationId().toString();
        endMs = getNowMs();
        expected.add(describe("job", lastId, deadlineMs, endMs));
        advanceTime(1 + random.nextInt(100));
        switch (random.nextInt(6)) {
          case 0 -> site.restart(random.nextInt(900));
          case 1 -> site.crash(random.nextInt(60));
          case 2 -> site.get().getClock().tickSec(-1 - random.nextInt(15));
          case 3 -> {
            site.restart(0);
            site.evictEndedApplications();
            site.restart(0);
          }
          default -> {}
        }
      }
      expected.add(describe("pipeline", lastId, deadlineMs, endMs));
      advanceTime(random.nextInt(1_500));
    }
    advanceTime(1_500);
    site.restart(0);
    advanceTime(1_500);
    site.restart(0);

    assertThat(site.readOutcomes())
        .map(outcome ->
            String.join(" ", outcome.kind(), outcome.id(), outcome.deadline(), outcome.verdict()))
        .containsExactlyInAnyOrderElementsOf(expected);
  }

  @Test
  void jobWhoseAmHasOnlyUnregisteredIsRecordedAtStop() throws Exception {
    site = new RestartableCluster(directory);
    TestJob job = site.get().startJob(site.get().newJob("deadline=1m"));
    advanceTime(100);
    job.getAm().unregisterAppAttempt();
    advanceTime(1);

    site.restart(60);
    site.restart(60);

    assertThat(site.readOutcomes())
        .singleElement()
        .satisfies(outcome -> assertThat(outcome.latenessMs()).isBetween(40_000L, 45_000L));
  }

  @Test
  void changedDeadlineCountsForAJobThatEndedJustBeforeACrash() throws Exception {
    site = new RestartableCluster(directory);
    TestJob job = site.get().startJob(site.get().newJob("deadline=1m"));
    site.get()
        .getScheduler()
        .getReporter()
        .changeDeadline(
            job.getApp().getApplicationId(),
            Optional.of(Instant.ofEpochMilli(getNowMs() + 600_000)));
    // A refresh saves.
    site.get().refreshConfiguration();
    LiveCluster.waitUntil(() ->
        LearnedHistoryTest.fileContains(directory.resolve("history/history.json"), "changed"));
    advanceTime(100);
    job.completeSuccessfully();

    site.crash(10);

    assertThat(site.readOutcomes())
        .map(outcome -> outcome.verdict() + " " + outcome.deadlineSource())
        .containsExactly("met changed");
  }

  @Test
  void restartDoesNotLearnFromOldRunsAgain() throws Exception {
    site = new RestartableCluster(directory);
    for (int run = 0; run < 5; run++) {
      for (String stage : run < 2 ? List.of("extract") : List.of("extract", "publish")) {
        TestJob job = startStage(stage, run, /* finalStage= */ false);
        advanceTime(10);
        job.completeSuccessfully();
      }
      advanceTime(1_000);
    }
    site.restart(0);
    String history = site.readHistory();

    advanceTime(1_000);
    site.restart(0);

    assertThat(site.readHistory()).contains("\"publish\"").isEqualTo(history);
  }

  private TestJob startStage(String name, int run, boolean finalStage) throws Exception {
    TestCluster cluster = site.get();
    return cluster.startJob(
        cluster
            .newJob(
                "pipeline=billing",
                "pipeline-run=r" + run,
                "pipeline-final=" + finalStage,
                "deadline=" + DEADLINE_SECONDS + "s")
            .withAppName(name));
  }

  /** Skips time in steps that are short enough for every timeout to be observed. */
  private void advanceTime(int seconds) throws Exception {
    for (int remaining = seconds; remaining > 0; remaining -= 30) {
      site.get().getClock().tickSec(Math.min(30, remaining) - 1);
      site.get().runFor(1);
    }
  }

  private long getNowMs() {
    return site.get().getClock().getTime();
  }

  private static String describe(String kind, String id, long deadlineMs, long endMs) {
    Instant deadline = Instant.ofEpochMilli(deadlineMs).truncatedTo(ChronoUnit.SECONDS);
    return String.join(" ", kind, id, deadline.toString(), endMs > deadlineMs ? "late" : "met");
  }
}
