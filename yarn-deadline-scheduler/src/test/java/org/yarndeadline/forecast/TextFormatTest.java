package org.yarndeadline.forecast;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class TextFormatTest {
  @Test
  void abbreviationRetainsTheEndAndSplitsNoSurrogatePair() {
    String emoji = Character.toString(0x1F680);

    assertThat(TextFormat.abbreviate(emoji.repeat(20) + "-eu", 11))
        .isEqualTo(emoji.repeat(4) + "..." + emoji + "-eu");
    assertThat(TextFormat.abbreviate(emoji.repeat(11), 11)).isEqualTo(emoji.repeat(11));
  }
}
