package org.yarndeadline.benchmarks.compare;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests what the report of {@code compare} says about a user's own jobs. */
class ReportTest {
  private static final String HEADER = "submit,name,user,maps,map_seconds,deadline\n";

  @TempDir private Path directory;

  @Test
  void furtherSeedsOfTheSameJobsDoNotChangeTheVerdict() throws IOException {
    String rows = "0,archive,ann,140,30,\n9,a,ann,2,20,90\n10,b,ann,2,20,90\n11,c,ann,2,20,90\n";

    String text = compareJobs(rows, "--seed=1,2,3");

    assertThat(text)
        .contains(
            "No clear difference: the deadline scheduler misses 0 of 3 deadlines",
            "3 saved and 0 newly missed",
            "Workload: 4 jobs",
            "On the others, the deadline scheduler misses 0, and CapacityScheduler 3.");
  }

  @Test
  void significantGainIsRecommendedInTheFirstLineAndEverySectionIsLinked() throws IOException {
    String rows =
        IntStream.rangeClosed(1, 7)
            .mapToObj(index -> 40 * index + ",alert,ann,2,20,120\n")
            .collect(Collectors.joining("", "0,archive,ann,400,30,\n", ""));

    compareJobs(rows);

    String html = Files.readString(directory.resolve("report.html"));
    assertThat(html)
        .containsPattern(
            "</h1>\\s*<p class=\"recommendation\">Switch: the deadline scheduler misses 0 of 7");
    assertThat(findAll(html, "href=\"#([^\"]+)\""))
        .hasSize(5)
        .isEqualTo(findAll(html, "<h2 id=\"([^\"]+)\""));
  }

  @Test
  void longNamesThatDifferAtTheEndStayDistinct() throws IOException {
    String prefix = Character.toString(0x1F680).repeat(150);
    String rows =
        "0,%1$s-eu,ann,70,30,\n1,%1$s-us,ann,70,30,\n9,alert,bob,100,30,400\n".formatted(prefix);

    compareJobs(rows);

    assertThat(directory.resolve("report.html")).content().contains("-eu</td>", "-us</td>");
  }

  @Test
  void defaultRunComparesPreemptionWithAPeerThatPreempts() throws IOException {
    Path jobs = Files.writeString(directory.resolve("jobs.csv"), HEADER + "0,a,ann,2,20,90\n");

    assertThat(CompareCommandTest.runCommand("--workload=" + jobs, "--nodes=2"))
        .contains(
            "against the best peer that preempts",
            "With preemption on, the deadline scheduler misses 0, and 0.0% of all work is lost",
            "that preempts, capacity-edf-preempt, misses 0, and 0.0% of all work is lost");
  }

  private String compareJobs(String rows, String... options) throws IOException {
    Path jobs = Files.writeString(directory.resolve("jobs.csv"), HEADER + rows);
    return CompareCommandTest.runCommand(
        Stream.concat(
                Stream.of(
                    "--workload=" + jobs,
                    "--nodes=2",
                    "--scheduler=current,deadline",
                    "--html=" + directory.resolve("report.html")),
                Stream.of(options))
            .toArray(String[]::new));
  }

  private static List<String> findAll(String text, String regex) {
    return Pattern.compile(regex).matcher(text).results().map(match -> match.group(1)).toList();
  }
}
