package org.yarndeadline.settings;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class SettingsPageTest {
  private static final Pattern ROW = Pattern.compile("\\| `([^`]+)` \\| (?:`([^`]+)` )?\\| .+");

  @Test
  void thePageListsEverySettingOnceWithItsScopeAndDefault() throws IOException {
    List<String> documented = new ArrayList<>();
    boolean perQueue = false;
    for (String line : Files.readAllLines(Path.of("../docs/settings.md"))) {
      perQueue = line.startsWith("## ") ? line.equals("## For a queue") : perQueue;
      Matcher row = ROW.matcher(line);
      if (row.matches()) {
        documented.add(
            row.group(1) + " " + perQueue + " " + Objects.requireNonNullElse(row.group(2), ""));
      }
    }
    assertThat(documented)
        .containsExactlyInAnyOrderElementsOf(
            SettingKeys.getAll().stream()
                .map(setting ->
                    setting.name() + " " + setting.perQueue() + " " + setting.defaultText())
                .toList());
  }
}
