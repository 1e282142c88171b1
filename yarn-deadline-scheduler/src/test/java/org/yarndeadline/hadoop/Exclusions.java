package org.yarndeadline.hadoop;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Skips the tests listed in {@code excluded.txt}, each with the reason on the preceding unindented
 * line.
 */
public final class Exclusions implements ExecutionCondition {
  private final Map<String, String> reasons = new HashMap<>();

  public Exclusions() throws IOException {
    try (InputStream file = Exclusions.class.getResourceAsStream("excluded.txt")) {
      String reason = "";
      for (String line : new String(file.readAllBytes(), StandardCharsets.UTF_8).lines().toList()) {
        if (line.startsWith(" ")) {
          reasons.put(line.strip(), reason);
        } else {
          reason = line;
        }
      }
    }
  }

  @Override
  public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
    String reason =
        context.getDisplayName().matches("(\\[\\d+] )?FAIR\\b.*")
            ? "It runs FairScheduler."
            : context
                .getTestMethod()
                .map(test -> context.getRequiredTestClass().getSimpleName() + "#" + test.getName())
                .map(reasons::get)
                .orElse(reasons.get(context.getDisplayName()));
    return reason == null
        ? ConditionEvaluationResult.enabled("It is not excluded.")
        : ConditionEvaluationResult.disabled(reason);
  }
}
