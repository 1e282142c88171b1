package org.yarndeadline.deadline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Instant;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.yarndeadline.model.JobSpec;
import org.yarndeadline.model.PipelineStage;
import org.yarndeadline.settings.SettingValues;

class JobDeadlineResolverTest {
  private static final long MINUTE_MS = 60_000;
  private static final long START_MS = Instant.parse("2027-01-02T01:00:00Z").toEpochMilli();
  private static final String QUEUE = "root.prod.etl";
  private static final String RUN_ID = "0000012-270102000000123-oozie-oozi-W";

  private final RunStartRegistry runStarts = new RunStartRegistry();
  private SettingValues settings = parseSettings();

  private static SettingValues parseSettings(String... lines) {
    Map<String, String> values = new HashMap<>(Map.of("time-zone", "UTC"));
    for (String line : lines) {
      String[] parts = line.split("=", 2);
      values.put(parts[0], parts[1]);
    }
    return new SettingValues(values);
  }

  private JobDeadlineResolver submitJob(
      String user, String type, long minute, String name, String... tags) {
    Submission.Application app =
        new Submission.Application(
            "id", 1, user, name, type, List.of(tags), START_MS + minute * MINUTE_MS);
    return new JobDeadlineResolver(
        new Submission(app, ZoneOffset.UTC), QUEUE, () -> settings, runStarts);
  }

  private JobDeadlineResolver submitJob(long minute, String name, String... tags) {
    return submitJob("ann", "SPARK", minute, name, tags);
  }

  private static String buildOozieJobName(String jobType, String workflow, String run) {
    return "oozie:" + jobType + ":T=map-reduce:W=" + workflow + ":A=load-2:ID=" + run;
  }

  private static long getDeadlineMinute(JobDeadlineResolver job) {
    return (job.getDeadline().atMs() - START_MS) / MINUTE_MS;
  }

  @Test
  void oozieJobNameDefinesStageAndStableProfile() {
    JobSpec action =
        submitJob(0, buildOozieJobName("action", "Bills: EU 2027-01-02T01:00Z", RUN_ID)).getSpec();
    JobSpec launcher =
        submitJob(0, buildOozieJobName("launcher", "Bills: EU 2027-01-02T01:00Z", RUN_ID))
            .getSpec();
    JobSpec next =
        submitJob(0, buildOozieJobName("action", "Bills: EU 2027-01-03T01:00Z", "7-oozie-W"))
            .getSpec();

    String run = "0000012-270102000000123-oozie-oozi-w";
    assertThat(action.stage()).contains(new PipelineStage("bills: eu #", run, "load-2", false));
    assertThat(launcher.stage())
        .contains(new PipelineStage("bills: eu #", run, "load-2:launcher", false));
    assertThat(action.profile()).isEqualTo(next.profile()).isNotEqualTo(launcher.profile());
    assertThat(
            submitJob(0, buildOozieJobName("action", "bills", RUN_ID), "pipeline=Money")
                .getSpec()
                .stage())
        .contains(new PipelineStage("money", run, "load-2", false));
    assertThat(submitJob(0, "oozie:action:T=" + ":W=:A=".repeat(150)).getSpec().stage()).isEmpty();
  }

  @Test
  void azkabanTagsDefineStageAndRuleOverridesPipelineName() {
    String[] tags = {
      "azkaban.flow.projectname:shop",
      "azkaban.flow.flowid:bills",
      "azkaban.flow.execid:812",
      "azkaban.job.id:load"
    };
    JobDeadlineResolver job = submitJob(0, "sum 20270102", tags);
    assertThat(job.getSpec().stage())
        .contains(new PipelineStage("shop/bills", "812", "load", false));
    assertThat(job.getSpec().profile()).isEqualTo("shop/bills/load/sum #");

    settings =
        parseSettings("rules=a", "rule.a.tag=azkaban.flow.flowid:bills", "rule.a.pipeline=Money");
    job.applySettings(QUEUE);
    assertThat(job.getSpec().stage()).contains(new PipelineStage("money", "812", "load", false));
  }

  @Test
  void airflowTagsDefineRunAndDeadline() {
    String run = "manual__2027-01-05T22:00:56.474878+00:00";
    String tags =
        "pipeline=billing,pipeline-run=" + run + ",deadline=2027-01-06T03:00:56.474878+00:00";
    JobDeadlineResolver job = submitJob(0, "billing.load", tags.split(",", -1));
    assertThat(job.getSpec().stage())
        .contains(
            new PipelineStage("billing", "manual__2027-01-05t22:00:56.474878+00:00", "", false));
    assertThat(Instant.ofEpochMilli(job.getDeadline().atMs()))
        .isEqualTo("2027-01-06T03:00:56.474Z");
  }

  @Test
  void relativeDeadlineStartsAtFirstStageOnlyWithRunId() {
    assertThat(submitJob(0, "one", "pipeline=p", "deadline=1h").getSpec().stage())
        .contains(new PipelineStage("p", "", "", false));
    assertThat(getDeadlineMinute(submitJob(10, "two", "pipeline=p", "deadline=1h"))).isEqualTo(70);

    String[] tags = {"pipeline=p", "pipeline-run=7", "deadline=1h"};
    submitJob(0, "one", tags);
    assertThat(getDeadlineMinute(submitJob(10, "two", tags))).isEqualTo(60);
    assertThat(getDeadlineMinute(submitJob("bob", "SPARK", 10, "two", tags))).isEqualTo(70);
    assertThat(
            getDeadlineMinute(submitJob(10, "two", "pipeline=p", "pipeline-run=8", "deadline=1h")))
        .isEqualTo(70);
    assertThat(
            getDeadlineMinute(submitJob(10, "two", "pipeline=q", "pipeline-run=7", "deadline=1h")))
        .isEqualTo(70);
  }

  @ParameterizedTest
  @CsvSource({
    "rule.a.deadline=06:00",
    "rule.a.deadline=5h",
    "default-deadline=06:00",
    "default-deadline=5h"
  })
  void lateIdleStageRetainsRunDeadline(String setting) {
    settings = parseSettings("rules=a", "rule.a.runtime=1m", setting);
    submitJob(0, buildOozieJobName("launcher", "bills", RUN_ID));
    JobDeadlineResolver lateStage =
        submitJob(15 * 60, buildOozieJobName("action", "bills", RUN_ID));
    lateStage.markIdle(START_MS + 16 * 60 * MINUTE_MS);
    assertThat(getDeadlineMinute(lateStage)).isEqualTo(5 * 60);
  }

  @Test
  void oldRunsAreEvictedButActiveStageRetainsStartTime() {
    String[] tags = {"pipeline=p", "pipeline-run=old", "deadline=1h"};
    submitJob(0, "one", tags);
    JobDeadlineResolver activeStage = submitJob(5, "two", tags);
    for (int run = 0; run < RunStartRegistry.MAX_RUNS; run++) {
      runStarts.registerSubmission(new RunStartRegistry.Key("bob", "p", "run" + run), START_MS);
    }
    settings = parseSettings();
    activeStage.applySettings(QUEUE);
    assertThat(getDeadlineMinute(activeStage)).isEqualTo(60);
    assertThat(getDeadlineMinute(submitJob(10, "three", tags))).isEqualTo(70);
  }

  @Test
  void ruleDeadlineAppliesPerActivePeriodUnlessTheJobIsDeclaredNoSession() {
    settings = parseSettings("rules=a", "rule.a.deadline=10m");
    JobDeadlineResolver session = submitJob(0, "queries");
    JobDeadlineResolver batch = submitJob(0, "sum", "session=false");
    JobDeadlineResolver slowDriver = submitJob(0, "sum");

    List.of(session, batch, slowDriver).forEach(job -> job.markIdle(START_MS + 3 * MINUTE_MS));
    assertThat(session.getDeadline()).isNull();
    assertThat(getDeadlineMinute(batch)).isEqualTo(10);
    session.markActive(START_MS + 7 * MINUTE_MS, /* newPeriod= */ true);
    slowDriver.markActive(START_MS + 7 * MINUTE_MS, /* newPeriod= */ false);

    assertThat(getDeadlineMinute(session)).isEqualTo(17);
    assertThat(getDeadlineMinute(slowDriver)).isEqualTo(10);
    assertThat(submitJob("ann", "yarn-service", 0, "hbase").getDeadline()).isNull();
  }

  @ParameterizedTest
  @CsvSource({"session=true, 17", "team=ads, 10"})
  void tagDeadlineIsRenewedOnlyForADeclaredSession(String tag, long expectedMinute) {
    JobDeadlineResolver job = submitJob(0, "queries", "deadline=10m", tag);

    job.markIdle(START_MS + 3 * MINUTE_MS);
    job.markActive(START_MS + 7 * MINUTE_MS, /* newPeriod= */ true);

    assertThat(getDeadlineMinute(job)).isEqualTo(expectedMinute);
  }

  @ParameterizedTest
  @CsvSource({"3, 5, true, true", "12, 60, true, true", "3, 60, true, false", "3, 5, false, false"})
  void jobThatEndsIdleIsJudgedOnlyIfTheResultIsCertain(
      long idleMinute, long endMinute, boolean succeeded, boolean expectedJudged) {
    settings = parseSettings("default-deadline=10m");
    JobDeadlineResolver job = submitJob(0, "queries");
    long endMs = START_MS + endMinute * MINUTE_MS;

    job.markIdle(START_MS + idleMinute * MINUTE_MS);

    assertThat(job.getFinalDeadline(endMs, succeeded) != null).isEqualTo(expectedJudged);
    assertThat(job.getWorkEndMs(endMs)).isEqualTo(START_MS + idleMinute * MINUTE_MS);
  }

  @ParameterizedTest
  @CsvSource({
    "views-wf-2027-1-8-5, views-wf-#",
    "views-wf-2027-01-08T05:00Z, views-wf-#",
    "views-2-08.01.2027, views-2-#",
    "views_1799366400000, views_#",
    "views 8 Jan 2027, views #",
    "views-eu-2, views-eu-2"
  })
  void workflowNameIsMaskedInAnyUsualForm(String workflow, String expectedPipeline) {
    JobSpec spec = submitJob(0, buildOozieJobName("action", workflow, RUN_ID)).getSpec();

    assertThat(spec.stage().orElseThrow().pipeline()).isEqualTo(expectedPipeline);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"ann\u00a0", "\ufeffann", "a\u200bnn", "\u201cann\u201d", "bob,\u202fann"})
  void invisibleCharactersAndTypographicQuotesInARuleDoNotMatter(String user) {
    settings = parseSettings("rules=a", "rule.a.user=" + user, "rule.a.deadline=1\u00a0h\u00a0");

    assertThat(getDeadlineMinute(submitJob(0, "sum"))).isEqualTo(60);
  }

  @Test
  void tagsOverrideRuleAndNoneDisablesDefaultDeadline() {
    settings =
        parseSettings(
            "default-deadline=1h",
            "rules=a",
            "rule.a.deadline=None",
            "rule.a.pipeline=ruled",
            "rule.a.profile=ruled",
            "rule.a.runtime=1m");
    JobDeadlineResolver job = submitJob(0, "sum", "pipeline=own", "profile=own", "runtime=2m");
    assertThat(job.getDeadline()).isNull();
    assertThat(job.getSpec().stage().orElseThrow().pipeline()).isEqualTo("own");
    assertThat(job.getSpec().profile()).isEqualTo("own");
    assertThat(job.getSpec().runtimeMs()).hasValue(2 * MINUTE_MS);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          user=ANN                  | true
          user=an                   | false
          user=bob, ,a*,            | true
          queue=root.prod.etl       | true
          queue=ETL                 | true
          queue=prod.etl            | true
          queue=prod                | true
          queue=root.prod.*         | true
          queue=root.etl            | false
          queue=et                  | false
          type=spark                | true
          type=tez                  | false
          name=bills, part (1)      | true
          name="Bills*"             | true
          name=bills                | false
          name=bills.*              | false
          name=**part***            | true
          tag=Team = Ads            | true
          tag=team:a*               | true
          tag=*:ads                 | true
          tag=team                  | false
          tag=night*                | true
          """)
  void ruleConditionMatchesSupportedPatterns(String condition, boolean matches) {
    settings = parseSettings("rules=a", "rule.a." + condition, "rule.a.deadline=1h");
    assertThat(submitJob(0, " Bills, part (1)\n", "team:ads", "nightly").getRuleName())
        .isEqualTo(matches ? "a" : null);
  }

  @Test
  void ruleParsingNormalizesWhitespaceCaseAndQuotes() {
    Rules canonicalRules =
        parseSettings(
                "rules=a,b",
                "rule.a.user=ann,bob",
                "rule.a.deadline=2h",
                "rule.a.pipeline=bills",
                "rule.b.runtime=5m",
                "rule.b.service=true")
            .getRules();
    Rules nonCanonicalRules =
        parseSettings(
                "rules=\r\n  a ,,\r\n\tb, A,\r\n",
                "rule.A.User=\r\n Ann\r\n BOB,\r\n",
                "rule.a.deadline= 2H\r\n",
                "rule.a.pipeline= \"Bills\" ",
                "rule.b.runtime= 5 Minutes ",
                "Rule.B.SERVICE= TRUE\n")
            .getRules();
    assertThat(nonCanonicalRules).isEqualTo(canonicalRules);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          rule.a.deadline=30       | deadline.rule.a.deadline | needs a unit
          rule.a.deadline=18:00:00 | deadline.rule.a.deadline | duration or a time of day
          rule.a.runtime=0s        | deadline.rule.a.runtime  | above zero
          rule.a.service=maybe     | deadline.rule.a.service  | true or false
          rule.a.schedule=daily    | deadline.rule.a.schedule | five fields
          rule.a.schedule=0 25 * * * | deadline.rule.a.schedule | 25
          rule.a.schedule=0 0 6 * * * | deadline.rule.a.schedule | seconds
          rule.a.schedule=0 6 30 2 * | deadline.rule.a.schedule | No date
          rule.a.pipeline=         | deadline.rule.a.pipeline | a name
          rule.a.user= ,           | deadline.rule.a.user     | a pattern
          rule.a.usr=ann           | deadline.rule.a.usr      | may come: user, queue
          rule.user=ann            | deadline.rule.user       | rule.NAME.
          rule.A.profile=other     | deadline.rule.A.profile  | disagree
          rule.off.deadline=soon   | deadline.rule.off.deadline | neither a time nor a duration
          rules=a,typo             | deadline.rules           | lists 'typo', but that rule gives nothing
          """)
  void invalidRuleIsRejectedWithKeyAndCause(String setting, String key, String expectedMessage) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> parseSettings("rules=a", "rule.a.profile=p", setting))
        .withMessageContainingAll(key, expectedMessage);
  }
}
