package org.yarndeadline.deadline;

import static java.util.Map.entry;

import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Parses the zone after a time: an offset, a region such as Europe/Paris, or an abbreviation. */
final class Zones {
  private static final Map<String, String> REGIONS =
      ZoneId.getAvailableZoneIds().stream()
          .collect(Collectors.toUnmodifiableMap(id -> id.toLowerCase(Locale.ROOT), id -> id));

  /**
   * The offsets that each abbreviation stands for. The JDK's parser maps an abbreviation to one
   * region instead, so it reads EST in July as EDT, and picks silently among the meanings of CST.
   */
  private static final Map<String, List<ZoneOffset>> ABBREVIATIONS =
      Map.ofEntries(
          createEntry("z", "Z"),
          createEntry("ut", "Z"),
          createEntry("wet", "Z"),
          createEntry("west", "+01"),
          createEntry("bst", "+01"),
          createEntry("cet", "+01"),
          createEntry("cest", "+02"),
          createEntry("eet", "+02"),
          createEntry("eest", "+03"),
          createEntry("msk", "+03"),
          createEntry("wat", "+01"),
          createEntry("cat", "+02"),
          createEntry("sast", "+02"),
          createEntry("eat", "+03"),
          createEntry("idt", "+03"),
          createEntry("ist", "+05:30", "+02", "+01"),
          createEntry("pkt", "+05"),
          createEntry("wib", "+07"),
          createEntry("hkt", "+08"),
          createEntry("sgt", "+08"),
          createEntry("jst", "+09"),
          createEntry("kst", "+09"),
          createEntry("awst", "+08"),
          createEntry("acst", "+09:30"),
          createEntry("acdt", "+10:30"),
          createEntry("aest", "+10"),
          createEntry("aedt", "+11"),
          createEntry("nzst", "+12"),
          createEntry("nzdt", "+13"),
          createEntry("brt", "-03"),
          createEntry("ast", "-04", "+03"),
          createEntry("adt", "-03"),
          createEntry("est", "-05"),
          createEntry("edt", "-04"),
          createEntry("cst", "-06", "+08", "-05"),
          createEntry("cdt", "-05"),
          createEntry("mst", "-07"),
          createEntry("mdt", "-06"),
          createEntry("pst", "-08"),
          createEntry("pdt", "-07"),
          createEntry("akst", "-09"),
          createEntry("akdt", "-08"),
          createEntry("hst", "-10"));

  /** Java adds the region in brackets, JavaScript a name in parentheses and Go an abbreviation. */
  private static final Pattern OFFSET =
      Pattern.compile("(?:utc|gmt)?(z|[+-][\\d:]+)(?: ?[\\[(].*| (?<name>[a-z]+))?");

  private Zones() {}

  /**
   * Parses {@code text}, which must be lower case. Returns {@code siteZone} if it is empty.
   *
   * @param day the date on which the offset of {@code siteZone} resolves an ambiguous abbreviation
   */
  static ZoneId parseZone(String text, LocalDate day, ZoneId siteZone) throws TimeParseException {
    String value = text.strip();
    if (value.isEmpty()) {
      return siteZone;
    }
    Matcher offset = OFFSET.matcher(value);
    if (offset.matches() && (offset.group("name") == null || isKnownZone(offset.group("name")))) {
      return ZoneOffset.of(offset.group(1).toUpperCase(Locale.ROOT));
    }
    String name = value.replaceAll("^[\\[(]|[\\])]$", "");
    List<ZoneOffset> candidateOffsets = ABBREVIATIONS.get(name);
    if (candidateOffsets == null) {
      String region = REGIONS.get(name);
      if (region == null) {
        throw new TimeParseException("what follows the time is not a known time zone");
      }
      return ZoneId.of(region);
    }
    if (candidateOffsets.size() == 1) {
      return candidateOffsets.get(0);
    }
    ZoneOffset siteOffset = day.atTime(LocalTime.NOON).atZone(siteZone).getOffset();
    if (!candidateOffsets.contains(siteOffset)) {
      throw new TimeParseException(
          name.toUpperCase(Locale.ROOT) + " could be any of " + candidateOffsets);
    }
    return siteOffset;
  }

  private static boolean isKnownZone(String name) {
    return ABBREVIATIONS.containsKey(name) || REGIONS.containsKey(name);
  }

  private static Map.Entry<String, List<ZoneOffset>> createEntry(String name, String... offsets) {
    return entry(name, Stream.of(offsets).map(ZoneOffset::of).toList());
  }
}
