package org.yarndeadline.benchmarks.trace;

import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import org.yarndeadline.benchmarks.InputException;

/**
 * A line of an input file, or a row of a spreadsheet. Parses and validates the numbers on it, and
 * includes the location in every error message.
 */
record InputLocation(Path file, long line, String jobName) {
  InputLocation(Path file, long line) {
    this(file, line, "");
  }

  /** Above this, a job's task list would not fit in memory. */
  static final int MAX_TASKS = 1_000_000;

  /** Thirty days. A longer time indicates a wrong unit, and would take hours to simulate. */
  static final double MAX_SECONDS = 30 * 86_400;

  private static final Pattern NUMBER =
      Pattern.compile("[-+]?(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d{1,2})?");

  private static final Pattern TOTALS_LABEL =
      Pattern.compile("(?i)\\W*((grand|sub)\\W?)?(totals?|sum)\\W*");

  /** A file's text, which must be UTF-8. */
  static String readText(Path file) {
    try {
      return Files.readString(file).replaceFirst("^\uFEFF", "");
    } catch (NoSuchFileException e) {
      throw new InputException(file + ": no such file");
    } catch (CharacterCodingException e) {
      throw new InputException(file + ": not UTF-8 text; save it as UTF-8");
    } catch (IOException e) {
      throw new InputException(file + ": cannot be read: " + e.getMessage());
    }
  }

  /** Visits each line that is not blank. */
  static void forEachLine(Path file, BiConsumer<InputLocation, String> visitor) {
    long lineNumber = 0;
    for (String line : readText(file).lines().toList()) {
      lineNumber++;
      if (!line.isBlank()) {
        visitor.accept(new InputLocation(file, lineNumber), line.strip());
      }
    }
  }

  InputException createException(String cause) {
    return new InputException(
        this + ": " + cause + (jobName.isEmpty() ? "" : " (job '" + jobName + "')"));
  }

  @Override
  public String toString() {
    return file + ":" + line;
  }

  /** Rejects a spreadsheet's totals row, which would be parsed as one very large job. */
  void rejectTotalsRow(String firstCell) {
    if (TOTALS_LABEL.matcher(firstCell).matches()) {
      throw createException(
          "'" + firstCell + "' looks like a row of totals; delete it, or rename the job");
    }
  }

  double parseNumber(String fieldName, String text) {
    if (!NUMBER.matcher(text.strip()).matches()) {
      throw createException(fieldName + " is '" + text + "', not a number such as 1234.5");
    }
    return Double.parseDouble(text.strip());
  }

  double parseNonNegative(String fieldName, String text) {
    return requireInRange(fieldName, parseNumber(fieldName, text), Double.MAX_VALUE);
  }

  double requireSeconds(String fieldName, double value) {
    return requireInRange(fieldName + " in seconds", value, MAX_SECONDS);
  }

  int requireCount(String fieldName, double value) {
    if (value != Math.rint(value)) {
      throw createException(fieldName + " is " + value + ", not a whole number");
    }
    return (int) requireInRange(fieldName, value, MAX_TASKS);
  }

  private double requireInRange(String fieldName, double value, double limit) {
    if (value < 0) {
      throw createException(fieldName + " is negative");
    }
    if (value > limit) {
      throw createException(
          String.format(Locale.ROOT, "%s is %.0f; the limit is %.0f", fieldName, value, limit));
    }
    return value;
  }
}
