package org.yarndeadline.benchmarks.workload;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.benchmarks.EnumNames;
import org.yarndeadline.benchmarks.InputException;

/**
 * The load, deadlines and job size limit that are applied to a trace.
 *
 * @param load the offered work divided by the cluster's capacity; null retains the trace's submit
 *     times
 * @param maxMapsPerSlot the maximum map count of a generated job, as a multiple of the cluster's
 *     slot count
 * @param mix the generator of its jobs, if it has one
 */
public record Scenario(
    String name,
    @Nullable Double load,
    DeadlineRange deadlineRange,
    double maxMapsPerSlot,
    boolean uniformNodes,
    @Nullable Mix mix) {
  private static final DeadlineRange LOOSE = new DeadlineRange(1.5, 4, 0);
  private static final DeadlineRange TIGHT = new DeadlineRange(1.2, 2.5, 0);
  private static final DeadlineRange FIXED = new DeadlineRange(0, 0, 180);

  // Values of maxMapsPerSlot. These and the fixed deadline range make about one job in ten late
  // under Hadoop's best scheduler.
  private static final double WIDE = 0.5;
  private static final double HUGE = 3;

  /** The six kinds of the benchmark suite. */
  public static final List<Scenario> SUITE =
      List.of(
          atLoad(70),
          atLoad(90),
          new Scenario("tight-110", 1.1, TIGHT, WIDE),
          new Scenario("huge-110", 1.1, TIGHT, HUGE),
          new Scenario("uniform-110", 1.1, TIGHT, WIDE, /* uniformNodes= */ true, null),
          new Scenario("fixed-130", 1.3, FIXED, WIDE));

  /** The trace with its recorded submit times. */
  public static final Scenario RECORDED = new Scenario("recorded", null, LOOSE, HUGE);

  private Scenario(
      String name, @Nullable Double load, DeadlineRange deadlineRange, double maxMapsPerSlot) {
    this(name, load, deadlineRange, maxMapsPerSlot, /* uniformNodes= */ false, null);
  }

  /** A mix as it is generated, on nodes of one speed. */
  public static Scenario of(Mix mix) {
    return new Scenario(
        EnumNames.toKebabCase(mix), null, LOOSE, HUGE, /* uniformNodes= */ true, mix);
  }

  /** Loose deadlines at any load. */
  public static Scenario atLoad(int percent) {
    return new Scenario("loose-" + percent, percent / 100.0, LOOSE, WIDE);
  }

  /** The scenario of this name, in any case. */
  public static Scenario parse(String text) {
    String name = text.strip().toLowerCase(Locale.ROOT);
    if (name.matches("loose-[1-9]\\d{1,2}")) {
      return atLoad(Integer.parseInt(name.substring("loose-".length())));
    }
    List<Scenario> known =
        Stream.of(SUITE.stream(), Stream.of(RECORDED), Stream.of(Mix.values()).map(Scenario::of))
            .flatMap(scenarios -> scenarios)
            .toList();
    return known.stream()
        .filter(scenario -> scenario.name.equals(name))
        .findFirst()
        .orElseThrow(() ->
            new InputException(
                "no scenario '%s'; use loose-10 to loose-999, or one of %s"
                    .formatted(text, known.stream().map(Scenario::name).toList())));
  }

  /**
   * A relative deadline is a random multiple of the job's standalone runtime, plus {@code
   * fixedSeconds}.
   */
  public record DeadlineRange(double lowFactor, double highFactor, double fixedSeconds) {
    double sampleAllowedSeconds(double standaloneSeconds, RandomStream random) {
      return fixedSeconds + standaloneSeconds * random.nextDouble(lowFactor, highFactor);
    }
  }
}
