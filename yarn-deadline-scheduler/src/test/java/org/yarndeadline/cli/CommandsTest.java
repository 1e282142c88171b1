package org.yarndeadline.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.yarndeadline.testing.WebCluster.runCommand;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.yarndeadline.testing.TestCluster;
import org.yarndeadline.testing.TestJob;
import org.yarndeadline.testing.WebCluster;
import org.yarndeadline.testing.WebCluster.CallResult;

class CommandsTest {
  private static final String SCHEDULER_CLASS_SETTING =
      "yarn.resourcemanager.scheduler.class=org.yarndeadline.DeadlineScheduler";

  @TempDir Path confDirectory;

  private void writeConfigFile(String file, String... settings) throws IOException {
    YarnConfiguration conf = new YarnConfiguration(new Configuration(false));
    conf.clear();
    try (OutputStream out = Files.newOutputStream(confDirectory.resolve(file))) {
      TestCluster.applySettings(conf, settings).writeXml(out);
    }
  }

  private CallResult runWithConf(String... args) {
    List<String> allArgs = new ArrayList<>(List.of(args));
    allArgs.add("--conf=" + confDirectory);
    return runCommand(allArgs.toArray(String[]::new));
  }

  @Test
  void statusExplainAndSetFindTheActiveResourceManager() throws Exception {
    HttpServer standby =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    standby.createContext(
        "/",
        exchange -> {
          exchange.sendResponseHeaders(307, -1);
          exchange.close();
        });
    standby.start();
    try (WebCluster web = WebCluster.start()) {
      writeConfigFile(
          "yarn-site.xml",
          "yarn.resourcemanager.ha.enabled=true",
          "yarn.resourcemanager.ha.rm-ids=standby, active",
          "yarn.resourcemanager.webapp.address.standby=127.0.0.1:" + standby.getAddress().getPort(),
          "yarn.resourcemanager.webapp.address.active=" + URI.create(web.url()).getAuthority());
      web.cluster().addNode(1, 8);
      TestJob job =
          web.cluster()
              .startJob(web.cluster().newJob("deadline=1d").withAppName("two\nlines\u001b[2J"));
      job.requestContainers(1, 12);
      web.cluster().runFor(1);
      String id = job.getApp().getApplicationId().toString();

      CallResult status = runWithConf("status");
      assertThat(status.code()).isZero();
      assertThat(status.text())
          .hasLineCount(2)
          .contains(id, "two?lines?[2J", "at risk", "fits no node");
      assertThat(runWithConf("status", "--strict").code()).isEqualTo(5);
      assertThat(runWithConf("status", "--json").parseJson().at("/jobs/0/id").asText())
          .isEqualTo(id);
      assertThat(runWithConf("explain", id.replace("application", "job")).text())
          .contains("Place in queue", "1 of 1", "the largest has 8 GB");
      assertThat(runWithConf("set", id, "2099-01-02", "06:00").text())
          .contains("now due at 2099-01-02T06:00:00Z");
      assertThat(runWithConf("set", id, "NONE").text()).contains("now has no deadline");
      assertThat(runWithConf("set", id, "30").code()).isEqualTo(2);
      assertThat(runWithConf("explain", "application_1_99").code()).isEqualTo(4);
      assertThat(runCommand("status", "--rm", web.url() + "/cluster/apps").text()).contains(id);

      web.close();
      CallResult unreachableResult = runWithConf("status");
      assertThat(unreachableResult.code()).isEqualTo(1);
      assertThat(unreachableResult.text())
          .hasLineCount(1)
          .contains("No active ResourceManager", "on standby", "refused");
    } finally {
      standby.stop(0);
    }
  }

  @Test
  void missingWebAddressErrorNamesResourceManager() throws Exception {
    writeConfigFile(
        "yarn-site.xml",
        "yarn.resourcemanager.ha.enabled=true",
        "yarn.resourcemanager.ha.rm-ids=rm1",
        "yarn.resourcemanager.address.rm1=127.0.0.1:8032");

    CallResult status = runWithConf("status");
    assertThat(status.code()).isEqualTo(2);
    assertThat(status.text())
        .contains("yarn.resourcemanager.webapp.address.rm1", "yarn.resourcemanager.hostname.rm1");
  }

  @ParameterizedTest
  @CsvSource({"status", "explain", "set", "check"})
  void eachCommandHasHelp(String name) {
    CallResult help = runCommand(name, "--help");
    assertThat(help.code()).isZero();
    assertThat(help.text()).contains("--json", "Exit codes", "$HADOOP_CONF_DIR");
    assertThat(runCommand(name, "--no-such-option").code()).isEqualTo(2);
  }

  @Test
  void theSampleConfigurationPassesTheStrictCheck() {
    CallResult check = runCommand("check", "../conf", "--strict");
    assertThat(check.text())
        .contains("OR-Tools loads", "In root.default, root.production, the 'deadline' policy");
    assertThat(check.code()).as(check.text()).isZero();
  }

  @Test
  void checkReportsBehaviorChangesAndLimitsThatDelayUrgentJobs() throws Exception {
    writeConfigFile("yarn-site.xml", "deadline.root.b.policy=stock");
    writeConfigFile(
        "capacity-scheduler.xml",
        "root.queues=a,b",
        "root.a.capacity=40",
        "root.b.capacity=60",
        "root.b.maximum-capacity=60",
        "root.b.maximum-am-resource-percent=0.5",
        "yarn.scheduler.capacity.node-locality-delay=200");
    CallResult check = runCommand("check", confDirectory.toString());
    assertThat(check.code()).isZero();
    assertThat(check.text())
        .contains(
            "Set it to org.yarndeadline.DeadlineScheduler",
            "user-limit-factor: In root.a, one user",
            "maximum-capacity: In root.b, the maximum",
            "maximum-am-resource-percent: In root.a, AMs",
            "In root.b, jobs keep CapacityScheduler's order",
            "node-locality-delay has no effect");
    assertThat(runCommand("check", confDirectory.toString(), "--strict").code()).isEqualTo(5);
  }

  @ParameterizedTest
  @CsvSource({
    "root.a.capacity=90, root",
    "deadline.polcy=stock, no setting yarn.scheduler.deadline.polcy",
    "deadline.root.c.policy=stock, root.c",
    "deadline.default-deadline=2027-01-02T06:00Z, a time of day"
  })
  void checkRejectsConfigurationThatResourceManagerRejects(String setting, String expectedMessage)
      throws Exception {
    writeConfigFile("yarn-site.xml", SCHEDULER_CLASS_SETTING);
    writeConfigFile("capacity-scheduler.xml", "root.queues=a", "root.a.capacity=100", setting);
    CallResult check = runCommand("check", confDirectory.toString(), "--json");
    assertThat(check.code()).isEqualTo(2);
    assertThat(check.parseJson().get("valid").asBoolean()).isFalse();
    assertThat(check.parseJson().at("/findings/0/text").asText()).contains(expectedMessage);
  }

  @Test
  void checkListsRulesFindsThoseThatNeverMatchAndRecommendsPreemption() throws Exception {
    writeConfigFile(
        "yarn-site.xml",
        SCHEDULER_CLASS_SETTING,
        "deadline.root.b.preemption=true",
        "deadline.rules=wide,hidden,lost,dynamic,other",
        "deadline.rule.wide.queue=a,b",
        "deadline.rule.wide.name=bills*",
        "deadline.rule.wide.deadline=06:00",
        "deadline.rule.hidden.queue=root.a",
        "deadline.rule.hidden.name=Bills-*-eu",
        "deadline.rule.hidden.profile=eu",
        "deadline.rule.lost.queue=root.gone",
        "deadline.rule.lost.service=true",
        "deadline.rule.dynamic.queue=root.users.ann",
        "deadline.rule.dynamic.runtime=5m",
        "deadline.rule.other.queue=root.a",
        "deadline.rule.other.name=*bills",
        "deadline.rule.other.pipeline=money",
        "deadline.rule.off.deadline=1h");
    writeConfigFile(
        "capacity-scheduler.xml",
        "root.queues=a,b,c,users",
        "root.a.capacity=25",
        "root.b.capacity=25",
        "root.c.capacity=25",
        "root.users.capacity=25",
        "root.users.auto-create-child-queue.enabled=true");
    CallResult check = runCommand("check", confDirectory.toString());
    assertThat(check.code()).as(check.text()).isZero();
    assertThat(check.text())
        .contains(
            "'wide' gives deadline=06:00 to jobs with queue a or b and name bills*.",
            "'hidden' can never match: 'wide' comes before it",
            "'lost' can never match: there is no such queue",
            "'off' can never match: the setting 'rules' does not list it",
            "preemption: In root.a, a job")
        .doesNotContain("'wide' can never", "'dynamic' can never", "'other' can never");
  }

  @Test
  void checkInWatchModeRecommendsPreemptionAndTestsTheHistoryPath() throws Exception {
    writeConfigFile("capacity-scheduler.xml", "root.queues=default", "root.default.capacity=100");
    for (String directory : List.of("new", "capacity-scheduler.xml")) {
      writeConfigFile(
          "yarn-site.xml",
          SCHEDULER_CLASS_SETTING,
          "deadline.mode=watch",
          "deadline.history.path=file://" + confDirectory + "/" + directory + "/history.json");

      String text = runCommand("check", confDirectory.toString()).text();

      assertThat(text).containsPattern("ADVICE +preemption");
      assertThat(text.contains("cannot write")).as(text).isEqualTo(!directory.equals("new"));
    }
    assertThat(confDirectory.toFile().list())
        .containsOnly("capacity-scheduler.xml", "yarn-site.xml");
  }

  @Test
  void checkReportsMissingOrMalformedFile() throws Exception {
    assertThat(runCommand("check", confDirectory.toString()).text())
        .contains("There is no file", "yarn-site.xml");
    writeConfigFile("yarn-site.xml", SCHEDULER_CLASS_SETTING);
    Files.writeString(confDirectory.resolve("capacity-scheduler.xml"), "<configuration><property>");
    assertThat(runCommand("check", confDirectory.toString()).text())
        .contains("Cannot read", "capacity-scheduler.xml");
  }
}
