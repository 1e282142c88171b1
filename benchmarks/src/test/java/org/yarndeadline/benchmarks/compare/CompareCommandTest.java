package org.yarndeadline.benchmarks.compare;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.text.StringEscapeUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.yarndeadline.benchmarks.InputException;
import org.yarndeadline.benchmarks.report.Measure;
import org.yarndeadline.benchmarks.report.Results;
import picocli.CommandLine;

class CompareCommandTest {
  @TempDir private Path tempDirectory;

  @Test
  void baselineFileReplacesRerunningItsSchedulers() {
    String resultsFile = tempDirectory.resolve("saved.json").toString();
    String combinedOutput = runSmallComparison("--scheduler=fifo,fair");
    runSmallComparison("--scheduler=fifo", "--json=" + resultsFile);

    assertThat(runSmallComparison("--scheduler=fair", "--baseline=" + resultsFile))
        .isEqualTo(combinedOutput)
        .contains("fifo", "fair");
    assertThatThrownBy(
            () -> runSmallComparison("--scheduler=fair", "--baseline=" + resultsFile, "--uniform"))
        .hasMessageContaining("--baseline has no run of fifo");
  }

  @Test
  void workloadFingerprintMatchesSavedBaselines() {
    Path resultsFile = tempDirectory.resolve("saved.json");

    runSmallComparison("--scheduler=fifo", "--json=" + resultsFile);

    assertThat(Results.read(resultsFile).runs().get(0).workload().fingerprint())
        .isEqualTo("723fcebc");
  }

  @Test
  void onlyTheElasticScenarioReportsAndSavesNodeHours() {
    Path resultsFile = tempDirectory.resolve("saved.json");

    String text =
        runCommand(
            "--scenario=elastic",
            "--jobs=4",
            "--nodes=2",
            "--scheduler=fifo",
            "--json=" + resultsFile);

    assertThat(text).contains("Node-hours", "1 to 3 nodes");
    assertThat(Results.read(resultsFile).runs().getFirst().measures().get(Measure.NODE_HOURS))
        .isPositive();
    assertThat(runSmallComparison("--scheduler=fifo")).doesNotContain("Node-hours");
  }

  @ParameterizedTest
  @CsvSource({"--failures, 1", "--size-for, 99%"})
  void elasticScenarioRejectsUnsupportedOption(String option, String value) {
    assertThatThrownBy(() -> runCommand("--scenario=elastic", "--jobs=4", option, value))
        .isInstanceOf(InputException.class)
        .hasMessageContainingAll(option, "elastic");
  }

  @Test
  void settingIsPassedToScheduler() {
    assertThatThrownBy(() ->
            runSmallComparison(
                "--scheduler=capacity-fair", "--set=yarn.scheduler.capacity.root.etl.capacity=10"))
        .isInstanceOf(InputException.class)
        .hasMessageContainingAll(
            "would not start", "Check yarn.scheduler.capacity.root.", ".capacity");
  }

  @ParameterizedTest
  @CsvSource({
    "preemption=true, Give the whole key",
    "spark.executor.memory=4g, cannot be simulated",
    "spark.dynamicAllocation.executorIdleTimeout=soon, not a time",
    "yarn.scheduler.deadline.preemtion=true, There is no setting",
    "yarn.scheduler.deadline.placement.max-wait=soon, max-wait is 'soon'",
    "yarn.scheduler.capacity.schedule-asynchronously.enable=true, cannot be simulated"
  })
  void invalidSettingIsRejectedForAnyScheduler(String setting, String expectedMessage) {
    assertThatThrownBy(() -> runSmallComparison("--scheduler=fifo", "--set=" + setting))
        .isInstanceOf(InputException.class)
        .hasMessageContaining(expectedMessage);
  }

  @Test
  void reportStartsWithSummaryAndFitsMobileViewportWithoutScripts() throws Exception {
    Path html = tempDirectory.resolve("report.html");
    Path jobs =
        Files.writeString(
            tempDirectory.resolve("jobs.csv"),
            "submit,name,user,queue,maps,map_seconds,deadline\n0,archive,ann,etl,70,30,\n9,alert,ann,etl,14,20,90\n");

    String text =
        runCommand(
            "--workload=" + jobs,
            "--nodes=2",
            "--uniform",
            "--scheduler=current,deadline",
            "--html=" + html,
            "--size-for=100%");

    String expectedSummary =
        "misses 0 of 1 deadlines, and CapacityScheduler, the present scheduler, misses 1.";
    assertThat(text)
        .contains(
            expectedSummary,
            "too small a difference to tell from chance",
            "Jobs over 10% slower: 1 of 2",
            "The report is in " + html)
        .containsPattern("current needs [3-8] nodes.\\s+deadline needs [12] nodes");
    assertThat(Files.readString(html))
        .containsSubsequence(
            expectedSummary,
            "<nav",
            "Missed deadlines</span><strong>0 of 1",
            "How many nodes</h2>",
            "<svg",
            "What was run",
            "2 nodes of 16 GB",
            "By queue",
            "lose most",
            "archive")
        .doesNotContain("<script");
    assertThat(measureWidthInChromium(html, 390)).isBetween(300, 390);
  }

  /**
   * Returns the scroll width of {@code page} in a frame of {@code frameWidthPixels}, with scripts
   * disabled.
   */
  private int measureWidthInChromium(Path page, int frameWidthPixels) throws Exception {
    Path frame =
        Files.writeString(
            tempDirectory.resolve("frame.html"),
            """
            <iframe width=%d sandbox=allow-same-origin srcdoc="%s"
              onload="document.title = this.contentDocument.documentElement.scrollWidth"></iframe>
            """
                .formatted(
                    frameWidthPixels, StringEscapeUtils.escapeHtml4(Files.readString(page))));
    Process chromium;
    try {
      chromium =
          new ProcessBuilder(
                  "chromium",
                  "--headless",
                  "--no-sandbox",
                  "--disable-gpu",
                  "--disable-background-networking",
                  "--host-resolver-rules=MAP * ~NOTFOUND",
                  "--user-data-dir=" + Files.createTempDirectory(Path.of("target"), "chromium"),
                  "--dump-dom",
                  frame.toUri().toString())
              .redirectError(ProcessBuilder.Redirect.DISCARD)
              .start();
    } catch (IOException exception) {
      assumeTrue(System.getenv("CI") != null, "Skipped: there is no chromium on the PATH");
      throw exception;
    }
    return Integer.parseInt(
        StringUtils.substringBetween(
            new String(chromium.getInputStream().readAllBytes(), UTF_8), "<title>", "</title>"));
  }

  @Test
  void missingTraceErrorNamesTraceSource() {
    assertThatThrownBy(() -> runSmallComparison("--suite=TUNE"))
        .isInstanceOf(InputException.class)
        .hasMessageContainingAll("--swim FOLDER", "github.com/SWIMProjectUCB/SWIM");
  }

  @Test
  void userInputIsEscapedInHtmlAndCsv() throws IOException {
    Path jobs =
        Files.writeString(
            tempDirectory.resolve("<!--<b>${charts}.csv"),
            "submit,maps,map_seconds,name\n0,1,5,=1+1\n");
    Path html = tempDirectory.resolve("report.html");
    Path csv = tempDirectory.resolve("jobs.csv");

    runSmallComparison(
        "--scheduler=fifo", "--workload=" + jobs, "--html=" + html, "--jobs-csv=" + csv);

    assertThat(html).content().contains("&lt;!--&lt;b&gt;${charts}.csv").doesNotContain("<!--<b>");
    assertThat(csv).content().contains(",'=1+1,");
  }

  @Test
  void outputNeverOverwritesInputOrOtherOutput() throws IOException {
    String text = "submit,maps,map_seconds\n0,1,5\n";
    Path jobs = Files.writeString(tempDirectory.resolve("jobs.csv"), text);
    Path link = Files.createSymbolicLink(tempDirectory.resolve("link.csv"), jobs);
    Path report = tempDirectory.resolve("report");

    assertThatThrownBy(() -> runSmallComparison("--workload=" + jobs, "--jobs-csv=" + link))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("already reads or writes it");
    assertThatThrownBy(() ->
            runSmallComparison("--json=" + report, "--html=" + tempDirectory.resolve("./report")))
        .hasMessageContaining("already reads or writes it");
    assertThat(jobs).hasContent(text);
    assertThat(report).doesNotExist();
  }

  @Test
  void csvRunsOnEqualNodesInItsOwnQueues() throws IOException {
    Path jobs =
        Files.writeString(
            tempDirectory.resolve("jobs.tsv"),
            "submit\tmaps\tmap_seconds\tqueue\n0\t30\t10\tsales.eu\n0\t10\t10\tOps\n5\t20\t10\tops\n");

    assertThat(runCommand("--workload=" + jobs, "--scheduler=current"))
        .contains(
            "one speed",
            "2 leaf queue(s)",
            "root.sales.eu 4",
            "root.Ops 5",
            "100 nodes of 16 GB were assumed")
        .doesNotContain("not configured");
  }

  @Test
  void duplicateSeedIsIgnored() {
    assertThat(runSmallComparison("--scheduler=fifo", "--seed=1,2,1"))
        .isEqualTo(runSmallComparison("--scheduler=fifo", "--seed=1,2"));
  }

  @Test
  void sparkScenarioNeedsNoTraceAndUsesDisjointTuningAndReportSeeds() {
    assertThat(getSparkSeeds("TUNE"))
        .hasSize(4)
        .doesNotContainAnyElementsOf(getSparkSeeds("REPORT"));
  }

  @ParameterizedTest
  @CsvSource({
    "--node-memory=16384, --node-memory of at least 18432",
    "--workload=jobs.csv, take no --workload",
    "--window=1, no windows"
  })
  void generatedScenarioRejectsUnsupportedOptions(String option, String expectedMessage) {
    assertThatThrownBy(() ->
            runCommand(
                "--scenario=nightly",
                option,
                option.contains("window") ? "--suite=TUNE" : "--seed=1"))
        .isInstanceOf(InputException.class)
        .hasMessageContaining(expectedMessage);
  }

  private List<Long> getSparkSeeds(String suite) {
    Path resultsFile = tempDirectory.resolve(suite + ".json");
    runCommand(
        "--scenario=spark",
        "--suite=" + suite,
        "--jobs=4",
        "--nodes=2",
        "--scheduler=fifo",
        "--json=" + resultsFile);
    return Results.read(resultsFile).runs().stream().map(run -> run.workload().seed()).toList();
  }

  private static String runSmallComparison(String... options) {
    return runCommand(
        Stream.concat(
                Stream.of("--jobs=12", "--nodes=5", "--scenario=loose-90"), Stream.of(options))
            .toArray(String[]::new));
  }

  static String runCommand(String... options) {
    var command = new CompareCommand();
    var out = new StringWriter();
    new CommandLine(command)
        .setOut(new PrintWriter(out))
        .setErr(new PrintWriter(new StringWriter()))
        .parseArgs(options);
    try {
      command.call();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.toString();
  }
}
