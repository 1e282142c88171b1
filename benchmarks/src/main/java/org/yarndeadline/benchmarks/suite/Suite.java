package org.yarndeadline.benchmarks.suite;

import java.nio.file.Path;
import java.util.List;
import org.yarndeadline.benchmarks.trace.SwimReader;
import org.yarndeadline.benchmarks.workload.Trace;

/** The benchmark's windows of the SWIM traces. Tuning and reporting share no job and no seed. */
public enum Suite {
  TUNE(
      new Window(Window.FB_2010, 1200, 1),
      new Window(Window.FB_2010, 6000, 2),
      new Window(Window.FB_2009_A, 2400, 3)),
  REPORT(
      new Window(Window.FB_2010, 12_000, 101),
      new Window(Window.FB_2010, 18_000, 102),
      new Window(Window.FB_2009_B, 3000, 103));

  /** Help text that describes the trace directory and where to download the traces. */
  public static final String SWIM_DIRECTORY_HELP =
      "a folder with the three FB-2009 and FB-2010 sample files of SWIM, from https://github.com/SWIMProjectUCB/SWIM";

  /** A range of jobs in one trace, and the seed for their randomized attributes. */
  private record Window(String file, int skippedJobCount, long seed) {
    static final String FB_2010 = "FB-2010_samples_24_times_1hr_withInputPaths_0.tsv";
    static final String FB_2009_A = "FB-2009_samples_24_times_1hr_0.tsv";
    static final String FB_2009_B = "FB-2009_samples_24_times_1hr_1.tsv";
    static final int JOB_COUNT = 600;

    /** The 2009 cluster had 600 machines, and is scaled to 900 as the 2010 one is. */
    static final double FB_2009_SCALE = 1.5;

    double getScale() {
      return file.equals(FB_2010) ? SwimReader.FB_2010_SCALE : FB_2009_SCALE;
    }
  }

  /** A trace, and the seed for the attributes that it does not specify. */
  public record Sample(Trace trace, long seed) {}

  @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
  private final List<Window> windows;

  Suite(Window... windows) {
    this.windows = List.of(windows);
  }

  /** The seeds for a scenario that generates its own jobs. */
  public List<Long> getMixSeeds() {
    return switch (this) {
      case TUNE -> List.of(1L, 2L, 3L, 4L);
      case REPORT -> List.of(101L, 102L, 103L, 104L, 105L, 106L);
    };
  }

  /** Reads the windows from the SWIM files in {@code swimDirectory}. */
  public List<Sample> readSamples(Path swimDirectory) {
    return windows.stream()
        .map(window ->
            new Sample(
                SwimReader.read(swimDirectory.resolve(window.file()), window.getScale())
                    .selectWindow(window.skippedJobCount(), Window.JOB_COUNT),
                window.seed()))
        .toList();
  }
}
