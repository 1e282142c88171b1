package org.yarndeadline.cli;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** Finds the setting that causes a Hadoop start-up error, whose message rarely names it. */
public final class InvalidKeyFinder {
  /** Each attempt rebuilds the queues. */
  private static final int MAX_ATTEMPTS = 100;

  private InvalidKeyFinder() {}

  /**
   * Returns {@code error}, extended with the key whose removal eliminates or changes it, if there
   * is one.
   *
   * @param errorWithoutKey initializes the scheduler without the given key and returns the error,
   *     if any
   */
  public static String explainError(
      String error,
      Map<String, String> settings,
      Function<String, Optional<String>> errorWithoutKey) {
    if (settings.keySet().stream().anyMatch(error::contains)) {
      return error;
    }
    String lowerCaseError = error.toLowerCase(Locale.ROOT);
    List<String> candidateKeys =
        settings.keySet().stream()
            .filter(key -> !key.endsWith(".queues"))
            .sorted(
                Comparator.comparingLong(
                        (String key) -> -countMatchingWords(lowerCaseError, key, settings))
                    .thenComparing(key -> key))
            .limit(MAX_ATTEMPTS)
            .toList();
    String errorChangingKey = null;
    for (String key : candidateKeys) {
      Optional<String> otherError = errorWithoutKey.apply(key);
      if (otherError.isEmpty()) {
        return formatErrorWithKey(error, key, settings);
      }
      if (errorChangingKey == null && !otherError.get().equals(error)) {
        errorChangingKey = key;
      }
    }
    return errorChangingKey == null ? error : formatErrorWithKey(error, errorChangingKey, settings);
  }

  /** Counts the words of the setting's key and value that occur in {@code error}. */
  private static long countMatchingWords(String error, String key, Map<String, String> settings) {
    return Stream.of(
            (key + " " + settings.get(key)).toLowerCase(Locale.ROOT).split("[^a-z0-9]+", -1))
        .filter(word -> !word.isEmpty() && error.contains(word))
        .count();
  }

  private static String formatErrorWithKey(String error, String key, Map<String, String> settings) {
    return "%s. Check %s, which is '%s'."
        .formatted(StringUtils.stripEnd(error, ". "), key, settings.get(key));
  }
}
