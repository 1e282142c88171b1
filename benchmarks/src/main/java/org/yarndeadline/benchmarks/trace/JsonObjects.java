package org.yarndeadline.benchmarks.trace;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.function.BiConsumer;

/** Iterates over the objects of a JSON file, with the line on which each starts. */
final class JsonObjects {
  private static final ObjectMapper JSON = new ObjectMapper();

  private JsonObjects() {}

  /**
   * Visits each object that is nested in exactly {@code depth} other objects. Arrays do not count.
   */
  static void forEach(Path file, int depth, BiConsumer<InputLocation, JsonNode> visitor) {
    try (JsonParser parser = JSON.createParser(InputLocation.readText(file))) {
      int currentDepth = 0;
      for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
        if (token == JsonToken.START_OBJECT && currentDepth == depth) {
          visitor.accept(
              new InputLocation(file, parser.currentTokenLocation().getLineNr()),
              JSON.readTree(parser));
        } else if (token == JsonToken.START_OBJECT) {
          currentDepth++;
        } else if (token == JsonToken.END_OBJECT) {
          currentDepth--;
        }
      }
    } catch (JsonProcessingException e) {
      JsonLocation location = e.getLocation();
      throw new InputLocation(file, location == null ? 1 : location.getLineNr())
          .createException(
              "not JSON: "
                  + e.getOriginalMessage()
                      .replaceFirst("(?s) \\((start marker|for \\w+ starting).*", ""));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The keys of the file's first object, as far as it can be read. */
  static Set<String> readFirstObjectKeys(Path file) {
    Set<String> keys = new HashSet<>();
    try (JsonParser parser = JSON.createParser(InputLocation.readText(file))) {
      JsonToken token = parser.nextToken();
      while (token == JsonToken.START_ARRAY) {
        token = parser.nextToken();
      }
      for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
        keys.add(key);
        parser.nextToken();
        parser.skipChildren();
      }
    } catch (IOException malformed) {
      // The reader reports it, with its line.
    }
    return keys;
  }
}
