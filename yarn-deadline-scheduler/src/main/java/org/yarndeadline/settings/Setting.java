package org.yarndeadline.settings;

import java.util.Optional;
import java.util.function.Function;
import org.yarndeadline.deadline.Whitespace;

/**
 * The definition of one setting.
 *
 * @param name the part of the key after the prefix and, if {@code perQueue}, an optional queue path
 * @param allowedValues a description of the valid values
 */
public record Setting<T>(
    String name,
    boolean perQueue,
    String defaultText,
    String allowedValues,
    Function<String, Optional<T>> parser) {

  /**
   * Parses {@code text}. The parser may throw {@link IllegalArgumentException} to add a reason to
   * the error message.
   */
  T parse(String key, String text) {
    String message =
        "The setting " + key + " is '" + text + "', but must be " + allowedValues + ".";
    Optional<T> value;
    try {
      value = parser.apply(Whitespace.normalize(text));
    } catch (IllegalArgumentException exception) {
      throw new IllegalArgumentException(message + " " + exception.getMessage(), exception);
    }
    return value.orElseThrow(() -> new IllegalArgumentException(message));
  }
}
