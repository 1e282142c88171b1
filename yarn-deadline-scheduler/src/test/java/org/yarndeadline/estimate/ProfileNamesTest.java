package org.yarndeadline.estimate;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProfileNamesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          etl-step1 | etl-step1
          etl-step2 2027-01-02 | etl-step2 #
          Stage_3 | stage_3
          stage_3_20270102 | stage_3_#
          tpcds q17 | tpcds q17
          daily_etl_20270102 | daily_etl_#
          load 2027-01-02T06:00 | load #
          load scheduled__2027-01-05T22:00:56.474878+00:00 eu | load scheduled__# eu
          load 2027-1-8-5 | load #
          load 1/8/27 6:00 PM | load #
          load Fri Jan 08 06:00:00 UTC 2027 | load #
          load Friday, 8th January 2027 | load #
          load 08-Jan-2027 west | load # west
          load 2027-W02 | load #
          load 1799366400123 | load #
          export-17 | export-#
          report jan05 | report #
          market may report | market may report
          copy 9f86d081a3 | copy #
          copy-x7k2p | copy-#
          s3 sync | s3 sync
          HIVE-0b1c2d3e-aaaa-4bcd-8123-0123456789ab | hive-#
          HIVE-abcdefab-2027-4bcd-abcd-0123456789ab | hive-#
          """)
  void preservesStepNumbersAndMasksDatesAndIds(String name, String expectedProfile) {
    assertThat(ProfileNames.of(name)).isEqualTo(expectedProfile);
  }

  @Test
  void longNameIsMaskedBeforeItIsCut() {
    for (int length = 60; length < 110; length++) {
      String format =
          "x".repeat(length) + " %s insert overwrite table sales select region from orders";

      assertThat(ProfileNames.of(format.formatted("2027-9-9 abcdefab-aaaa-4bcd-8123-0123456789ab")))
          .isEqualTo(
              ProfileNames.of(format.formatted("2027-10-10 0b1c2d3e-1111-4bcd-8123-abcdefabcdef")));
    }
  }
}
