package org.yarndeadline.benchmarks.demo;

import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;

/** Pseudo-random lines of text, identical on every run. */
final class GeneratedText implements TextSource {
  private static final List<String> WORDS =
      List.of(
          "the",
          "job",
          "task",
          "node",
          "queue",
          "map",
          "reduce",
          "waits",
          "runs",
          "on",
          "its",
          "data",
          "before",
          "a",
          "deadline",
          "with",
          "slack",
          "flow",
          "cost",
          "rack");

  /** About a megabyte: enough for every map to have some, and quick to count. */
  private static final int LINES = 20_000;

  private static final int WORDS_PER_LINE = 10;

  @Override
  public void readInto(Sink sink) throws IOException {
    Random random = new Random(0);
    for (int i = 0; i < LINES; i++) {
      StringJoiner line = new StringJoiner(" ");
      for (int j = 0; j < WORDS_PER_LINE; j++) {
        // Early words come up more often, as common ones do in prose.
        line.add(WORDS.get(random.nextInt(1 + random.nextInt(WORDS.size()))));
      }
      sink.accept(line.toString());
    }
  }
}
