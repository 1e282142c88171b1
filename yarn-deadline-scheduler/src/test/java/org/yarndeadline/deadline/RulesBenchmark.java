package org.yarndeadline.deadline;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.yarndeadline.settings.SettingValues;

/**
 * Times one submission against 1,000 rules of which none matches. It runs only when named with
 * {@code -Dtest}, and writes target/rules-benchmark.txt.
 */
class RulesBenchmark {
  private static final int RULE_COUNT = 1_000;
  private static final int REPEAT_COUNT = 300;
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

  @Test
  void measureThousandRules() throws Exception {
    String oozieJobName =
        "oozie:action:T=spark:W=billing:A=load:ID=0000012-270102000000123-oozie-oozi-W";
    String longJobName = "a".repeat(1_000_000);
    Files.write(
        Path.of("target/rules-benchmark.txt"),
        List.of(
            measureMatchTime("Oozie workflows", "name", "oozie:*:W=flow%d:*", oozieJobName),
            measureMatchTime("ten tags", "tag", "team=*-%d", oozieJobName),
            measureMatchTime(
                "22 stars, a name of 1 MB", "name", "*a".repeat(20) + "*b%d*", longJobName),
            measureMatchTime(
                "the longest pattern, a name of 1 MB",
                "name",
                "*" + "a".repeat(190) + "b%d*",
                longJobName),
            measureMatchTime(
                "the most stars, a name of 1 MB", "name", "*a".repeat(95) + "*b%d*", longJobName)));
  }

  private static String measureMatchTime(
      String label, String field, String pattern, String jobName) {
    Map<String, String> settings = new HashMap<>();
    List<String> names = new ArrayList<>();
    for (int rule = 0; rule < RULE_COUNT; rule++) {
      names.add("r" + rule);
      settings.put("rule.r" + rule + "." + field, pattern.formatted(rule));
      settings.put("rule.r" + rule + ".deadline", "1h");
    }
    settings.put("rules", String.join(",", names));
    Rules rules = new SettingValues(settings).getRules();
    List<String> tags = IntStream.range(0, 10).mapToObj(tag -> "key" + tag + "=value").toList();
    Submission.Application app =
        new Submission.Application("id", 1, "ann", jobName, "SPARK", tags, 0);
    long[] nanos = new long[REPEAT_COUNT];
    for (int repeat = 0; repeat < REPEAT_COUNT; repeat++) {
      long startNanos = THREADS.getCurrentThreadCpuTime();
      assertThat(rules.findFirstMatch(app, "root.prod.etl")).isEmpty();
      nanos[repeat] = THREADS.getCurrentThreadCpuTime() - startNanos;
    }
    Arrays.sort(nanos);
    return "%s: median %.3f ms of CPU".formatted(label, nanos[REPEAT_COUNT / 2] / 1e6);
  }
}
