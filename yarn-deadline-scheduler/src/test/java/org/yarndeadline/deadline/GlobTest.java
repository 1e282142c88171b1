package org.yarndeadline.deadline;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;

class GlobTest {
  @Test
  void matchesLikeEquivalentRegex() {
    Random random = new Random(1);
    int matchCount = 0;
    for (int trial = 0; trial < 5_000; trial++) {
      StringBuilder text = new StringBuilder();
      // Mostly one letter, so that long pattern segments partially match at many offsets.
      random
          .ints(random.nextInt(200), 0, 12)
          .forEach(randomValue -> text.append(randomValue == 0 ? 'b' : 'a'));
      // Derived from the text, so that it matches unless a character is inserted below.
      StringBuilder pattern = new StringBuilder(text);
      for (int wildcardCount = random.nextInt(4); wildcardCount > 0; wildcardCount--) {
        int from = random.nextInt(pattern.length() + 1);
        pattern.replace(from, from + random.nextInt(90), "*");
      }
      if (random.nextBoolean()) {
        pattern.insert(random.nextInt(pattern.length() + 1), 'a');
      }
      boolean expected = text.toString().matches(pattern.toString().replace("*", ".*"));
      assertThat(new Glob(pattern.toString()).matches(text.toString()))
          .as("%s against %s", pattern, text)
          .isEqualTo(expected);
      matchCount += expected ? 1 : 0;
    }
    assertThat(matchCount).isBetween(1_000, 4_000);
  }

  @Test
  void matchesPrefixAndSuffixOfVeryLongText() {
    String text = Glob.normalizeInput("Billing " + "a".repeat(1_000_000) + " (Stage-1)");
    assertThat(new Glob("billing *(stage-1)").matches(text)).isTrue();
    assertThat(new Glob("*a".repeat(90) + "*z*").matches(text)).isFalse();
  }
}
