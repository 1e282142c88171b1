package org.yarndeadline.web;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.yarn.api.records.ApplicationAccessType;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.server.resourcemanager.MockNM;
import org.apache.hadoop.yarn.server.resourcemanager.MockRMAppSubmissionData;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.yarndeadline.testing.AmDriver;
import org.yarndeadline.testing.Browser;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testing.TestJob;
import org.yarndeadline.testing.WebCluster;

/** Tests the web page in a real browser, and writes screenshots to target/page*.png. */
@Timeout(value = 5, unit = TimeUnit.MINUTES)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class PageTest {
  private static final String MARKUP = "<img src=x onerror=alert(1)> & <b>co</b>";
  private static final String ROWS = "document.querySelectorAll('#jobs .rows .row')";
  private static final String IN_VIEWPORT_SCRIPT =
      "(box => box.top >= 0 && box.bottom <= innerHeight && box.right <= innerWidth && box.height > 0)"
          + "(document.querySelector('%s').getBoundingClientRect())";

  private Browser browser;
  private WebCluster web;
  private TestCluster cluster;

  @BeforeAll
  void startBrowser() throws IOException {
    browser = new Browser();
  }

  @AfterAll
  void stopBrowser() {
    if (browser != null) {
      browser.close();
    }
  }

  @AfterEach
  void stopCluster() {
    web.close();
  }

  @Test
  void sortsJobsBySeverityAndShowsLatenessAndAllQueues() throws Exception {
    startCluster(
        "root.queues=default,etl,spare",
        "root.default.capacity=60",
        "root.default.user-limit-factor=2",
        "root.spare.capacity=0",
        "root.etl.capacity=40",
        "root.etl.maximum-capacity=50",
        "root.etl.user-limit-factor=2",
        "root.etl.max-parallel-apps=3");
    runSampleWorkload(cluster);

    openPage("", 9);

    assertThat(
            browser.evaluateExpression(
                "[..." + ROWS + "].map(row => row.querySelector('.pill').textContent).join()"))
        .matches("(at risk,)+(late,)*(hopeless,)*(on track,)+no deadline.*");
    assertThat(browser.getText("#jobs .rows .row"))
        .contains("billing export")
        .containsPattern("Due [-\\d: ]+\\s+Ends ≈ [-\\d: ]+\\s+≈ \\d+ \\w+ late");
    assertThat(browser.evaluateCondition(IN_VIEWPORT_SCRIPT.formatted(".legend"))).isTrue();
    assertThat(browser.getText("#queues"))
        .containsPattern(
            "root.etl uses [\\d.]+ GB, asks for \\d+ more\\s+38.4 guaranteed, 48 at most")
        .contains("root.spare idle");
    browser.saveScreenshot(Path.of("target/page.png"));
    browser.evaluateExpression(ROWS + "[0].click()");
    browser.waitForText("#job", "80% range");
    assertThat(browser.getText("#job"))
        .containsPattern("User\\s+etl\\s+Queue\\s+root.etl")
        .contains("Waiting");
    browser.saveScreenshot(Path.of("target/page-job.png"));
    assertThat(
            browser.evaluateCondition(
                "performance.getEntriesByType('resource').every(one => one.name.startsWith(location.origin))"))
        .isTrue();
    assertThat(browser.getErrors()).isEmpty();
  }

  @Test
  void searchMatchesIdsAndKeywordsAndJobNameIsEscaped() throws Exception {
    startCluster();
    cluster.submitJob(cluster.newJob());
    String id = getJobId(cluster.submitJob(cluster.newJob("<i>tag</i>").withAppName(MARKUP)));
    cluster.runFor(2);
    openPage("", 2);

    for (String text :
        List.of(
            id.replace("application", "job"),
            id.replace("application", "appattempt") + "_000001",
            "http://rm:8088/proxy/" + id + "/stages",
            "CO</b>  <IMG")) {
      searchJobs(text);
      browser.waitUntil(ROWS + ".length === 1");
      assertThat(browser.getText("#jobs .name")).isEqualTo(MARKUP);
      searchJobs("");
      browser.waitUntil(ROWS + ".length === 2");
    }
    browser.getPage().navigate(web.url() + "/deadline#job=" + id);
    browser.waitForText("#job", "<i>tag</i>");
    assertThat(browser.getText("#job h2")).isEqualTo(MARKUP);
    assertThat(browser.getErrors()).isEmpty();
  }

  @Test
  void statusLinkOpensJobInMobileViewportAndViewTracksUrl() throws Exception {
    startCluster();

    List<TestJob> jobs = new ArrayList<>();
    for (int job = 0; job < 30; job++) {
      jobs.add(
          cluster.submitJob(
              cluster
                  .newJob("deadline=1h")
                  .withAppName(
                      "oozie:launcher:T=hive2:W=nightly-billing:A=step"
                          + job
                          + ":ID=0000012-270102-oozie-W")));
    }
    cluster.runFor(3);
    browser.openUrl("about:blank");
    browser.getPage().setViewportSize(390, 700);

    browser
        .getPage()
        .navigate(
            StringUtils.substringAfter(jobs.getLast().getStatus(), " See ")
                .replace("localhost", "127.0.0.1"));
    browser.waitForText("#job", "A=step29");
    assertThat(browser.evaluateCondition(IN_VIEWPORT_SCRIPT.formatted("#job"))).isTrue();
    assertThat(browser.evaluateExpression("document.activeElement.id")).isEqualTo("job");
    assertThat(browser.evaluateCondition("document.documentElement.scrollWidth <= 390")).isTrue();
    assertThat(
            browser.evaluateCondition(
                "[...document.querySelectorAll('.name')].every(name => name.scrollHeight <= name.clientHeight)"))
        .isTrue();
    browser.saveScreenshot(Path.of("target/page-phone.png"));

    browser.getPage().navigate(web.url() + "/deadline#search=step1&job=" + getJobId(jobs.get(1)));
    browser.waitForText("#job", "A=step1:");
    browser.evaluateExpression("window.old = true; location.reload()");
    browser.waitUntil("!window.old && " + ROWS + ".length === 11");
    browser.waitForText("#job", "A=step1:");
    browser.getPage().keyboard().press("Escape");
    browser.waitUntil(
        "!document.getElementById('job') && document.activeElement.textContent.includes('A=step1:')");
    browser.evaluateExpression("history.go(-2)");
    browser.waitForText("#job", "A=step29");
    browser.waitUntil(ROWS + ".length === 30 && search.value === ''");
  }

  @Test
  void selectionFocusAndClickSurviveRefresh() throws Exception {
    startCluster();
    cluster.submitJob(cluster.newJob("deadline=2h").withAppName("relaxed"));
    cluster.runFor(2);
    openPage("", 1);

    browser.evaluateExpression("document.querySelector('.name a').focus()");
    cluster.submitJob(cluster.newJob("deadline=1h").withAppName("sooner"));
    cluster.runFor(2);
    browser.waitUntil(ROWS + ".length === 2");
    assertThat(browser.evaluateExpression("document.activeElement.textContent"))
        .isEqualTo("relaxed");

    browser.evaluateExpression(
        "document.activeElement.blur(); getSelection().selectAllChildren(" + ROWS + "[0])");
    String selected = browser.evaluateExpression("getSelection().toString()");
    cluster.runFor(30);
    awaitRefresh();
    assertThat(browser.evaluateExpression("getSelection().toString()"))
        .isEqualTo(selected)
        .contains("relaxed");

    browser.evaluateExpression("getSelection().empty()");
    browser.waitForText("#jobs .rows .row", "sooner");
    double y =
        Double.parseDouble(
            browser.evaluateExpression(ROWS + "[0].getBoundingClientRect().top + 10"));
    browser.getPage().mouse().move(45, y);
    browser.getPage().mouse().down();
    cluster.submitJob(cluster.newJob("deadline=30m").withAppName("soonest"));
    cluster.runFor(2);
    awaitRefresh();
    browser.getPage().mouse().up();
    browser.waitForText("#job", "sooner");
  }

  @Test
  void showsViewerAndLetsOwnerChangeDeadlineWithCsrfFilterEnabled() throws Exception {
    startCluster(
        "yarn.acl.enable=true",
        "yarn.admin.acl=root",
        "root.acl_administer_queue= ",
        "root.default.acl_administer_queue= ",
        "yarn.resourcemanager.webapp.rest-csrf.enabled=true",
        "yarn.resourcemanager.webapp.rest-csrf.custom-header=X-Ours");
    String id =
        getJobId(
            cluster.submitJob(
                cluster
                    .newJob("deadline=1h")
                    .withAcls(Map.of(ApplicationAccessType.VIEW_APP, "bob"))));
    cluster.runFor(2);

    openPage("", 0);
    assertThat(browser.getText("#viewer")).contains("dr.who", "hidden");
    openPage("?user.name=bob#job=" + id, 1);
    browser.waitForText("#job", id);
    assertThat(browser.evaluateCondition("document.forms.length === 0")).isTrue();

    browser.getPage().context().clearCookies();
    openPage("?user.name=ann#job=" + id, 1);
    browser.waitForText("#job", "New deadline");
    submitDeadline("whenever");
    browser.waitForText("output", "Cannot read the deadline");
    submitDeadline("2099-01-02 06:00");
    browser.waitForText("#job dl", "2099-01-02 06:00:00");
    browser.evaluateExpression("document.querySelector('button[value=none]').click()");
    browser.waitForText("output", "no deadline");
    browser.getPage().context().clearCookies();
  }

  @Test
  void showsStaleWarningWhenRoundsStallOrResourceManagerStops() throws Exception {
    startCluster();
    String id = "";
    for (int job = 0; job < 30; job++) {
      id = getJobId(cluster.submitJob(cluster.newJob("deadline=6m")));
    }
    cluster.runFor(3);
    openPage("#job=" + id, 30);
    browser.evaluateExpression("scrollTo(0, 10000)");

    cluster.getClock().tickSec(600);
    browser.waitForText("#trouble", "stale: its figures are 10 min old");
    assertThat(browser.getText("#job")).containsPattern("Deadline.*\\s.*\\(4 min ago\\)");
    cluster.runFor(1);
    browser.waitUntil("trouble.hidden");

    cluster.close();
    browser.waitForText("#trouble", "does not answer");
    assertThat(browser.evaluateCondition(IN_VIEWPORT_SCRIPT.formatted("#trouble"))).isTrue();
  }

  @Test
  void listsEveryFailingNode() throws Exception {
    startCluster("deadline.placement.max-wait=0s");
    List<MockNM> nodes = cluster.addNodes(98, 2);
    Set<NodeId> failingNodes =
        Stream.of(10, 11, 50, 97)
            .map(index -> nodes.get(index).getNodeId())
            .collect(Collectors.toSet());
    for (String user : List.of("ann", "bob", "cy")) {
      TestJob job = cluster.startJob(cluster.newJob().withUser(user));
      job.requestContainers(1_000, 1);
      cluster.runFor(2);
      job.requestContainers(0, 1);
      job.finishContainers(
          job.getRunningContainers().stream()
              .filter(task -> !failingNodes.contains(task.getNodeId()))
              .toList());
      cluster.finishContainers(job.getRunningContainers(), 1);
      job.completeSuccessfully();
    }
    cluster.runFor(2);

    openPage("", 0);

    assertThat(browser.getText(".failing"))
        .contains("4 nodes")
        .contains(failingNodes.stream().map(NodeId::toString).toList());
  }

  @Test
  void showsFinishedJobsPipelineStagesPlanAndOutcomes() throws Exception {
    startCluster();
    AmDriver driver = new AmDriver(cluster);
    for (String stage : List.of("extract", "load")) {
      driver.endsWithin(
          driver.submit(
              createStageSubmission(stage, "1", "50s"), AmDriver.createTaskScript(4, 1, 30)),
          100);
    }
    driver.runFor(2);
    driver.submit(createStageSubmission("extract", "2", "2m"), AmDriver.createTaskScript(4, 1, 30));
    driver.runFor(10);

    openPage("", 1);
    assertThat(browser.getText("#ended"))
        .contains("1 met", "1 late", "It needed")
        .containsPattern("\\d+ s late");
    browser.getPage().navigate(web.url() + "/deadline#tab=pipelines");
    browser.waitForText(".run", "load expected");
    assertThat(browser.getText(".run")).contains("billing", "extract running", "Due");
    assertThat(
            browser.evaluateCondition(
                "document.querySelector('.run').querySelectorAll('.ahead, .due').length === 4"))
        .isTrue();
    browser.saveScreenshot(Path.of("target/page-pipelines.png"));
    browser.getPage().navigate(web.url() + "/deadline#tab=plan");
    browser.waitUntil(getChartExpression() + "?.data.datasets[0].label === 'root.default'");
    assertThat(browser.getText(".plan table")).contains("billing");
    browser.saveScreenshot(Path.of("target/page-plan.png"));
    browser.getPage().navigate(web.url() + "/deadline#tab=record");
    browser.waitUntil(
        getChartExpression()
            + "?.data.datasets.map(set => set.data.reduce((a, b) => a + b)).join() === '1,0,1'");
    assertThat(browser.getText("#record")).contains("submitted too late", "load");
    browser.saveScreenshot(Path.of("target/page-record.png"));
    assertThat(browser.getErrors()).isEmpty();
  }

  private MockRMAppSubmissionData.Builder createStageSubmission(
      String name, String run, String deadline) throws IOException {
    return cluster
        .newJob("pipeline=billing", "pipeline-run=" + run, "deadline=" + deadline)
        .withAppName(name);
  }

  private static String getChartExpression() {
    return "globalThis.Chart?.getChart(document.querySelector('canvas'))";
  }

  private void startCluster(String... settings) throws Exception {
    web = WebCluster.start(settings);
    cluster = web.cluster();
    if (Stream.of(settings).noneMatch(setting -> setting.startsWith("root.queues"))) {
      cluster.addNodes(2, 4);
    }
  }

  private void openPage(String urlSuffix, int expectedRowCount) throws Exception {
    browser.openUrl(web.url() + "/deadline" + urlSuffix);
    browser.waitUntil(
        "document.getElementById('jobs') && " + ROWS + ".length === " + expectedRowCount);
  }

  private void searchJobs(String text) throws Exception {
    browser.evaluateExpression(
        "search.value = '" + text + "'; search.dispatchEvent(new Event('input'))");
  }

  private void submitDeadline(String text) throws Exception {
    browser.evaluateExpression(
        "document.forms[0].deadline.value = '" + text + "'; document.forms[0].requestSubmit()");
  }

  /**
   * Waits for two polls, because the first response has been processed by the time of the second.
   */
  private void awaitRefresh() throws Exception {
    browser.evaluateExpression("performance.clearResourceTimings()");
    browser.waitUntil(
        "performance.getEntriesByType('resource').filter(one => one.name.includes('/queues')).length > 1");
  }

  private static String getJobId(TestJob job) {
    return job.getApp().getApplicationId().toString();
  }

  private static void runSampleWorkload(TestCluster cluster) throws Exception {
    List<MockNM> nodes = cluster.addNodes(12, 8);
    Set<NodeId> slowNodes =
        Set.of(nodes.get(0).getNodeId(), nodes.get(1).getNodeId(), nodes.get(2).getNodeId());
    Map<TestJob, Integer> taskCounts = new LinkedHashMap<>();
    taskCounts.put(startJob(cluster, "billing export", "etl", "deadline=6m"), 600);
    taskCounts.put(startJob(cluster, "clickstream rollup", "etl", "deadline=4m"), 110);
    taskCounts.put(startJob(cluster, "search index", "etl", "deadline=15m"), 150);
    taskCounts.put(startJob(cluster, "fraud scores", "default", "deadline=100s"), 180);
    taskCounts.put(startJob(cluster, "hourly report", "default", "deadline=9m"), 90);
    taskCounts.put(startJob(cluster, "model features", "default", "deadline=14m"), 160);
    taskCounts.put(startJob(cluster, "log archive", "default"), 220);
    for (Map.Entry<TestJob, Integer> job : taskCounts.entrySet()) {
      job.getKey().requestContainers(job.getValue(), 1);
    }
    Map<Container, Integer> ages = new HashMap<>();
    for (int step = 0; step < 7; step++) {
      cluster.runFor(2);
      cluster.getClock().tickSec(18);
      cluster.finishContainers(
          taskCounts.keySet().stream()
              .flatMap(job -> job.getRunningContainers().stream())
              .filter(task ->
                  ages.merge(task, 1, Integer::sum)
                      > (slowNodes.contains(task.getNodeId()) ? 2 : 1))
              .toList(),
          0);
    }
    cluster.submitJob(
        cluster
            .newJob("deadline=12m")
            .withAppName("inventory sync")
            .withQueue("etl")
            .withUser("etl"));
    cluster.submitJob(cluster.newJob().withAppName("ad hoc query").withUser("analytics"));
    cluster.runFor(4);
  }

  private static TestJob startJob(TestCluster cluster, String name, String queue, String... tags)
      throws Exception {
    return cluster.startJob(
        cluster
            .newJob(tags)
            .withAppName(name)
            .withQueue(queue)
            .withUser(queue.equals("etl") ? "etl" : "analytics"));
  }
}
