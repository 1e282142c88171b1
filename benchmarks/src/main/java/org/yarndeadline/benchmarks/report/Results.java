package org.yarndeadline.benchmarks.report;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.yarndeadline.benchmarks.InputException;

/**
 * The results of {@code compare}, and the content of its JSON file.
 *
 * @param fromTrace the values that came from the trace
 * @param drawn the values that were randomly generated or assumed
 */
public record Results(int version, List<String> fromTrace, List<String> drawn, List<Run> runs) {
  public static final int VERSION = 1;

  static final ObjectMapper JSON =
      new ObjectMapper()
          .enable(
              DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES,
              DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES);

  /** Reads a file that {@link #toJson} wrote. */
  public static Results read(Path file) {
    try {
      JsonNode tree = JSON.readTree(file.toFile());
      if (tree.path("version").asInt() != VERSION) {
        throw new InputException(file + ": not results of version " + VERSION + " saved by --json");
      }
      return JSON.treeToValue(tree, Results.class);
    } catch (JsonProcessingException e) {
      throw new InputException(file + ": not results saved by --json: " + e.getOriginalMessage());
    } catch (IOException e) {
      throw new InputException("cannot read " + e.getMessage());
    }
  }

  public String toJson() throws JsonProcessingException {
    return JSON.writeValueAsString(this) + "\n";
  }

  /** Groups {@code runs} by {@code key}, in order of first appearance. */
  static Map<String, List<Run>> groupRuns(List<Run> runs, Function<Run, String> key) {
    return runs.stream()
        .collect(Collectors.groupingBy(key, LinkedHashMap::new, Collectors.toList()));
  }
}
