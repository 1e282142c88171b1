package org.yarndeadline.deadline;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JobTagsTest {
  /** 10:00 in Berlin. */
  private static final Instant SUBMITTED = Instant.parse("2027-01-02T09:00:00Z");

  /** Splits the tags at commas, as frameworks do. */
  private static JobTags parseTags(String... tags) {
    return JobTags.parse(
        List.of(String.join(",", tags).split(",", -1)), SUBMITTED, ZoneId.of("Europe/Berlin"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          90s                       | 2027-01-02T09:01:30Z
          30m                       | 2027-01-02T09:30:00Z
          30min                     | 2027-01-02T09:30:00Z
          +30 minutes               | 2027-01-02T09:30:00Z
          2h30m                     | 2027-01-02T11:30:00Z
          2h 30m                    | 2027-01-02T11:30:00Z
          1.5h                      | 2027-01-02T10:30:00Z
          1d                        | 2027-01-03T09:00:00Z
          PT30M                     | 2027-01-02T09:30:00Z
          PT1.5H                    | 2027-01-02T10:30:00Z
          P1DT2H                    | 2027-01-03T11:00:00Z
          2027-01-02T06:00:00Z      | 2027-01-02T06:00:00Z
          2027-01-02T06:00Z         | 2027-01-02T06:00:00Z
          2027-01-02 06:00:00Z      | 2027-01-02T06:00:00Z
          2027-01-02 06:00 UTC      | 2027-01-02T06:00:00Z
          2027-01-02T06:00:00.250Z  | 2027-01-02T06:00:00.250Z
          2027-01-02T06:00:00-05:00 | 2027-01-02T11:00:00Z
          2027-01-02T06:00+0530     | 2027-01-02T00:30:00Z
          2027-01-02T18:00          | 2027-01-02T17:00:00Z
          2027/07/02 18:00:30       | 2027-07-02T16:00:30Z
          18:00                     | 2027-01-02T17:00:00Z
          6pm                       | 2027-01-02T17:00:00Z
          12:15 am                  | 2027-01-02T23:15:00Z
          06:00                     | 2027-01-02T05:00:00Z
          3:59                      | 2027-01-03T02:59:00Z
          1798884000                | 2027-01-02T10:00:00Z
          1798884000500             | 2027-01-02T10:00:00.500Z
          # Python and pandas
          1 day, 3:00:00                   | 2027-01-03T12:00:00Z
          2 days, 0:00:00.500000           | 2027-01-04T09:00:00.500Z
          0 days 00:30:00                  | 2027-01-02T09:30:00Z
          36:00:00                         | 2027-01-03T21:00:00Z
          P0DT0H30M0S                      | 2027-01-02T09:30:00Z
          1800.0s                          | 2027-01-02T09:30:00Z
          1798884000.0                     | 2027-01-02T10:00:00Z
          1798884000.123456                | 2027-01-02T10:00:00.123456Z
          1798884000500.0                  | 2027-01-02T10:00:00.500Z
          1798884000000001                 | 2027-01-02T10:00:00.000001Z
          1798884000000000001              | 2027-01-02T10:00:00.000000001Z
          2027-01-06 06:00:00.123456+00:00 | 2027-01-06T06:00:00.123456Z
          2027-01-06 06:00:00,123          | 2027-01-06T05:00:00Z
          2027-01-06 06:00:00 UTC+02:00    | 2027-01-06T04:00:00Z
          2027-01-06T06                    | 2027-01-06T05:00:00Z
          Wed Jan  6 06:00:00 2027         | 2027-01-06T05:00:00Z
          06:00:00                         | 2027-01-02T05:00:00Z
          18:00:00+00:00                   | 2027-01-02T18:00:00Z
          # Airflow and Pendulum
          20270106T060000                  | 2027-01-06T05:00:00Z
          20270106T060000+0000             | 2027-01-06T06:00:00Z
          20270106T060000Z                 | 2027-01-06T06:00:00Z
          1 week 2 days 3 hours            | 2027-01-11T12:00:00Z
          in 30 minutes                    | 2027-01-02T09:30:00Z
          Wed, Jan 6, 2027 6:00 AM         | 2027-01-06T05:00:00Z
          # Java
          PT27H                                | 2027-01-03T12:00:00Z
          P1W                                  | 2027-01-09T09:00:00Z
          P1DT1.5H                             | 2027-01-03T10:30:00Z
          1.798884E9                           | 2027-01-02T10:00:00Z
          2027-01-06T06:00Z[UTC]               | 2027-01-06T06:00:00Z
          2027-01-06T06:00+09:00[Asia/Tokyo]   | 2027-01-05T21:00:00Z
          2027-10-31T02:30+01:00[Europe/Paris] | 2027-10-31T01:30:00Z
          2027-01-06T06:00[Europe/London]      | 2027-01-06T06:00:00Z
          2027-07-06 06:00 America/New_York    | 2027-07-06T10:00:00Z
          2027-01-06 06:00 Etc/GMT+5           | 2027-01-06T11:00:00Z
          2027-01-06 06:00, Asia/Tokyo         | 2027-01-05T21:00:00Z
          2027-01-06 06:00:00.0                | 2027-01-06T05:00:00Z
          Wed Jan 06 06:00:00 GMT+02:00 2027   | 2027-01-06T04:00:00Z
          Jan 6, 2027, 6:00:00 PM              | 2027-01-06T17:00:00Z
          January 6, 2027 at 6:00:00 AM PST    | 2027-01-06T14:00:00Z
          # date
          Wed Jan  6 06:00:00 UTC 2027        | 2027-01-06T06:00:00Z
          Wed Jan  6 06:00:00 PM EST 2027     | 2027-01-06T23:00:00Z
          Tue Jul  6 06:00:00 EST 2027        | 2027-07-06T11:00:00Z
          Tue Jul  6 06:00:00 CEST 2027       | 2027-07-06T04:00:00Z
          Wed  6 Jan 06:00:00 +03 2027        | 2027-01-06T03:00:00Z
          Wed 06 Jan 2027 06:00:00 AM UTC     | 2027-01-06T06:00:00Z
          Wed, 06 Jan 2027 06:00:00 -0500     | 2027-01-06T11:00:00Z
          2027-01-06T06:00:00,000000000+00:00 | 2027-01-06T06:00:00Z
          2027-01-06T06-05:00                 | 2027-01-06T11:00:00Z
          2027-01-06_06-15                    | 2027-01-06T05:15:00Z
          20270106-061500                     | 2027-01-06T05:15:00Z
          202701060615                        | 2027-01-06T05:15:00Z
          20270106061530                      | 2027-01-06T05:15:30Z
          @2027010606                         | 2034-03-26T18:30:06Z
          # It also spells 18 January 2027, 06:00.
          1801202706                          | 2027-01-29T06:05:06Z
          4102444800                          | 2100-01-01T00:00:00Z
          # Go, JavaScript and people
          1h30m0s                                 | 2027-01-02T10:30:00Z
          2027-01-06 06:00:00 +0800 CST           | 2027-01-05T22:00:00Z
          Wed Jan 06 2027 06:00:00 GMT+0100 (CET) | 2027-01-06T05:00:00Z
          2 hours and 30 minutes                  | 2027-01-02T11:30:00Z
          18:00 Europe/London                     | 2027-01-02T18:00:00Z
          """)
  void parsesEverySupportedFormatCaseInsensitively(String value, Instant expected) {
    for (String tag :
        List.of(
            "deadline=" + value,
            "deadline:" + value.toLowerCase(Locale.ROOT),
            " DEADLINE = " + value.toUpperCase(Locale.ROOT) + " ",
            "\"deadline=" + value + "\"",
            "team=ads,42,etl,deadline='" + value + "'")) {
      assertThat(parseTags(tag).deadline()).as(tag).contains(expected);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''                               | neither a time nor a duration
          -5m                              | neither a time nor a duration
          2h30                             | neither a time nor a duration
          30m2h                            | neither a time nor a duration
          1mo                              | neither a time nor a duration
          soon                             | neither a time nor a duration
          99999-01-01T00:00:00Z            | neither a time nor a duration
          999999999999999d                 | neither a time nor a duration
          P1M                              | neither a time nor a duration
          -1 day, 23:00:00                 | neither a time nor a duration
          datetime.timedelta(seconds=1800) | neither a time nor a duration
          None                             | neither a time nor a duration
          30                               | needs a unit
          1800.0                           | needs a unit
          1,5h                             | needs a unit
          270106060000                     | needs a unit
          01/02/2027                       | order of day and month
          01/02/2027 06:00                 | order of day and month
          25.01.2027 06:00                 | order of day and month
          01/06/27 06:00:00                | order of day and month
          2027-01-02                       | needs a time of day
          20270102                         | needs a time of day
          2027-01-02-05:00                 | needs a time of day
          2027-01-02+01:00                 | needs a time of day
          2027-01-02,2026                  | needs a time of day
          2027-02-30 06:00                 | no such date
          25:00                            | no such date
          13pm                             | no such date
          Thu Jan  6 06:00:00 UTC 2027     | no such date
          06:00+19:00                      | no such date
          2027010606                       | could be a date and time, or the epoch
          2019010606                       | could be a date and time, or the epoch
          2701060600                       | could be a date and time, or the epoch
          0601202706                       | could be a date and time, or the epoch
          0:30:00                          | could be a duration or a time of day
          3:00:00                          | could be a duration or a time of day
          12:00:00                         | could be a duration or a time of day
          2027-01-06 06:00 CST             | CST could be any of
          2027-01-06 06:00 Mars/Olympus    | not a known time zone
          06:00 +1 day                     | not a known time zone
          06:00 tomorrow                   | not a known time zone
          2 hours, 30 minutes              | split at commas
          1 day, 3:00:00, 4:00:00          | split at commas
          {{ ts }}                         | not filled in
          ${due}                           | not filled in
          """)
  void invalidOrAmbiguousValueIsReportedWithCause(String value, String expectedMessage) {
    JobTags tags = parseTags("deadline=" + value);
    assertThat(tags.deadline()).isEmpty();
    assertThat(tags.errors())
        .singleElement()
        .asString()
        .contains("'deadline=" + value.split(",", -1)[0] + "'", expectedMessage);
  }

  @Test
  void conflictingDeadlinesAreRejected() {
    assertThat(parseTags("deadline=90m", "deadline=1.5h").errors()).isEmpty();
    assertThat(parseTags("deadline=90m", "deadline=1h").errors())
        .singleElement()
        .asString()
        .contains("'deadline=1h' and 'deadline=90m' disagree");
  }

  @Test
  void parsesOptionalTagsAndIgnoresUnknownTags() {
    assertThat(
            parseTags(
                "runtime=10m",
                "profile=Nightly",
                "gang=8",
                "team=ads",
                "Pipeline-Final = TRUE",
                "session:false",
                "deadline",
                "deadlines=x"))
        .isEqualTo(
            new JobTags(
                Optional.empty(),
                Optional.of(Duration.ofMinutes(10)),
                Optional.of("nightly"),
                Optional.empty(),
                Optional.empty(),
                true,
                Optional.of(false),
                8,
                List.of(),
                List.of()));
    assertThat(parseTags("runtime=0:30:00").runtime()).contains(Duration.ofMinutes(30));
    assertThat(parseTags("\"profile=load(eu)\"").profile()).contains("load(eu)");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          runtime:python3.11        | 'runtime:python3.11': it is not a duration
          runtime=0s                | 'runtime=0s': it is not a duration above zero
          runtime=1h,runtime=2h     | 'runtime=1h' and 'runtime=2h': they disagree
          profile:prod,profile:emea | 'profile:emea' and 'profile:prod': they disagree
          profile=                  | 'profile=': it is not a name
          gang=blue                 | 'gang=blue': it is not a number
          gang=0                    | 'gang=0': it is not a number
          deadline 30m              | a deadline is a tag of its own
          team=ads;deadline=30m     | a deadline is a tag of its own
          """)
  void invalidOptionalTagIsIgnoredWithWarning(String tagList, String expectedWarning) {
    JobTags tags = parseTags(tagList);
    assertThat(tags.warnings()).singleElement().asString().contains(expectedWarning);
    assertThat(tags)
        .usingRecursiveComparison()
        .ignoringFields("warnings")
        .isEqualTo(parseTags("etl"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'deadline=30m'",
        "\"deadline=30m,team=ads\"",
        "\"team=ads,deadline=30m\"",
        "\\\"deadline=30m\\\"",
        "['deadline=30m', 'etl']",
        "[etl, deadline=30m]",
        "{\"deadline\": \"30m\"}",
        "deadline=30m,1h,12:00:00,2027-01-06,42"
      })
  void parsesDeadlineAmongQuotesBracketsAndOtherTags(String tagList) {
    assertThat(parseTags(tagList).deadline()).contains(SUBMITTED.plus(Duration.ofMinutes(30)));
  }

  @Test
  void configuredZoneResolvesAmbiguousAbbreviation() {
    assertThat(Deadlines.parse("2027-01-06 06:00 CST", SUBMITTED, ZoneId.of("America/Chicago")))
        .contains(Instant.parse("2027-01-06T12:00:00Z"));
    assertThat(Deadlines.parse("2027-01-06 06:00 CST", SUBMITTED, ZoneId.of("Asia/Shanghai")))
        .contains(Instant.parse("2027-01-05T22:00:00Z"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "uuuu-MM-dd'T'HH:mm:ssXXX'['VV']'",
        "uuuuMMdd'T'HHmmssZ",
        "EEE, d MMM uuuu HH:mm:ss Z",
        "EEE MMM ppd HH:mm:ss x uuuu",
        "EEEE, MMMM d, uuuu 'at' h:mm:ss a xxx",
        "uuuu-MM-dd HH:mm:ss,SSSxxx"
      })
  void formattedInstantRoundTripsInAnyZone(String pattern) {
    Random random = new Random(pattern.hashCode());
    List<String> zones = ZoneId.getAvailableZoneIds().stream().sorted().toList();
    for (int iteration = 0; iteration < 200; iteration++) {
      Instant instant = SUBMITTED.plusSeconds(random.nextInt(30_000_000));
      ZoneId zone = ZoneId.of(zones.get(random.nextInt(zones.size())));
      String text =
          DateTimeFormatter.ofPattern(pattern, Locale.ENGLISH).format(instant.atZone(zone));
      assertThat(parseTags("deadline=" + text).deadline()).as(text).contains(instant);
      assertThat(parseTags("deadline=" + instant.getEpochSecond()).deadline()).contains(instant);
    }
  }

  @Test
  void anyDeadlineTagYieldsDeadlineOrValidationError() {
    String[] parts =
        "2027|20|01|6|06|24|99|0|1e99|-|+|:|.|,|/| |t|z|p|h|d|pm|jan|wed|utc|cst|@|[|]|'|\\|\n"
            .split("\\|", -1);
    Random random = new Random(1);
    for (int iteration = 0; iteration < 10_000; iteration++) {
      var text = new StringBuilder(random.nextBoolean() ? "deadline=" : "deadline=2027-01-06 06");
      random.ints(random.nextInt(10), 0, parts.length).forEach(part -> text.append(parts[part]));
      JobTags tags = parseTags(text.toString());
      assertThat(tags.errors()).as("%s", text).hasSize(tags.deadline().isPresent() ? 0 : 1);
    }
  }
}
