package org.yarndeadline.benchmarks.trace;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.benchmarks.workload.Stage;

/** The named values of one record of a file: a CSV row or a JSON object. */
record Fields(InputLocation location, Function<String, String> values) {
  /** The value, or null if it is absent or blank. */
  @Nullable String getText(String name) {
    String value = values.apply(name).strip();
    return value.isEmpty() ? null : value;
  }

  /** Returns the required, non-negative number in the field {@code name}. */
  double getNonNegative(String name) {
    String value = getText(name);
    if (value == null) {
      throw location.createException(name + " is missing");
    }
    return location.parseNonNegative(name, value);
  }

  double getNonNegative(String name, double defaultValue) {
    return getText(name) == null ? defaultValue : getNonNegative(name);
  }

  /** A container's size, rounded up to whole gigabytes as YARN does by default. */
  int getMemoryMb(String name) {
    int memoryMb = location.requireCount(name, getNonNegative(name, Stage.DEFAULT_MEMORY_MB));
    return Math.max(1, (memoryMb + 1023) / 1024) * 1024;
  }

  static Fields of(InputLocation location, JsonNode object) {
    return new Fields(
        location,
        name -> {
          JsonNode value = object.path(name);
          return value.isContainerNode() ? value.toString() : value.asText("");
        });
  }
}
