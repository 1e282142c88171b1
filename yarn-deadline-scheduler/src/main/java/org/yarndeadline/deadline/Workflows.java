package org.yarndeadline.deadline;

import java.util.Collection;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.yarndeadline.estimate.NameMasks;
import org.yarndeadline.model.PipelineStage;

/**
 * Recognises the jobs of Oozie by their names, and those of Azkaban by their tags. A coordinator
 * often puts a date into its workflow's name, so names are masked.
 */
final class Workflows {
  /** YARN does not limit a name's length. Oozie's own limits keep its names under this. */
  private static final int MAX_NAME_LENGTH = 1_000;

  private static final Pattern OOZIE =
      Pattern.compile(
          "oozie:(?<part>launcher|action):t=[^:]*+:w=(?>(?<workflow>.+?):a=)"
              + "(?<action>[^:]++):id=(?<run>[\\w-]++).*");

  private Workflows() {}

  static Optional<PipelineStage> findStage(String jobName, Collection<String> tags) {
    return parseOozieName(jobName).or(() -> parseAzkabanTags(tags));
  }

  static boolean isNamedByOozie(String jobName) {
    return parseOozieName(jobName).isPresent();
  }

  private static Optional<PipelineStage> parseOozieName(String jobName) {
    if (jobName.length() > MAX_NAME_LENGTH) {
      return Optional.empty();
    }
    Matcher matcher = OOZIE.matcher(jobName.strip().toLowerCase(Locale.ROOT));
    if (!matcher.matches()) {
      return Optional.empty();
    }
    String stage =
        matcher.group("action") + (matcher.group("part").equals("action") ? "" : ":launcher");
    return Optional.of(
        new PipelineStage(
            NameMasks.maskRunValues(matcher.group("workflow")),
            matcher.group("run"),
            NameMasks.maskRunValues(stage),
            /* finalStage= */ false));
  }

  private static Optional<PipelineStage> parseAzkabanTags(Collection<String> tags) {
    Map<String, String> values = new HashMap<>();
    tags.stream().sorted().map(Tag::of).forEach(tag -> values.putIfAbsent(tag.key(), tag.value()));
    String project = values.getOrDefault("azkaban.flow.projectname", "");
    String flow = values.getOrDefault("azkaban.flow.flowid", "");
    if (flow.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        new PipelineStage(
            NameMasks.maskRunValues(project.isEmpty() ? flow : project + "/" + flow),
            values.getOrDefault("azkaban.flow.execid", ""),
            NameMasks.maskRunValues(values.getOrDefault("azkaban.job.id", "")),
            /* finalStage= */ false));
  }
}
