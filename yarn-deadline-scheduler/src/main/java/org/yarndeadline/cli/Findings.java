package org.yarndeadline.cli;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** The results of a configuration check. */
final class Findings {
  /** The severity of a finding, in display order. */
  enum Level {
    /** The ResourceManager would fail to start, or would start without the flow solver. */
    ERROR,
    /** The configuration can cause missed deadlines. */
    WARNING,
    /** A setting that is disabled by default could prevent missed deadlines. */
    ADVICE,
    /** The behaviour differs from CapacityScheduler's. */
    CHANGE,
    OK
  }

  record Finding(Level level, String topic, String text) {}

  private final List<Finding> findings = new ArrayList<>();

  void add(Level level, String topic, String text) {
    findings.add(new Finding(level, topic, text));
  }

  boolean hasLevel(Level level) {
    return findings.stream().anyMatch(finding -> finding.level() == level);
  }

  List<Finding> sortBySeverity() {
    return findings.stream().sorted(Comparator.comparing(Finding::level)).toList();
  }
}
