package org.yarndeadline.settings;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads lists such as {@code ann=2, bob=1}. User names keep their case, as in YARN. */
final class UserPriorities {
  private static final Pattern ENTRY = Pattern.compile("([^\\s=:]+)\\s*[=:]\\s*([+-]?\\d{1,2})");

  private UserPriorities() {}

  static Optional<Map<String, Integer>> parse(String text) {
    Map<String, Integer> priorities = new HashMap<>();
    for (String entry : text.split("[,\\n]", -1)) {
      Matcher parts = ENTRY.matcher(entry.strip());
      if (!entry.isBlank()
          && (!parts.matches()
              || priorities.put(parts.group(1), Integer.valueOf(parts.group(2))) != null)) {
        return Optional.empty();
      }
    }
    return Optional.of(Map.copyOf(priorities));
  }
}
