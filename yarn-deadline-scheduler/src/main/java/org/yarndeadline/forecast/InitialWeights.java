package org.yarndeadline.forecast;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.yarndeadline.model.Framework;

/**
 * The weights that an error model has before it has learned anything: a quantile regression on the
 * benchmarks' tuning seeds. Except for MapReduce, only the effects of contention are fitted, so on
 * an idle cluster the range is that of the estimate.
 */
final class InitialWeights {
  private static final Map<String, Map<String, List<Double>>> BY_MODEL = readResource();

  private InitialWeights() {}

  /** Returns the low, median and high weights by feature name. An absent feature has none. */
  static Map<String, List<Double>> get(String modelName) {
    return Objects.requireNonNull(
        BY_MODEL.getOrDefault(modelName, BY_MODEL.get(Framework.EXECUTORS.name())));
  }

  private static Map<String, Map<String, List<Double>>> readResource() {
    try (InputStream in = InitialWeights.class.getResourceAsStream("initial-weights.json")) {
      return new ObjectMapper().readValue(in, new TypeReference<>() {});
    } catch (IOException exception) {
      throw new UncheckedIOException(exception);
    }
  }
}
