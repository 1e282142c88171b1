package org.yarndeadline.benchmarks.trace;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.yarndeadline.benchmarks.workload.DataVolume;
import org.yarndeadline.benchmarks.workload.Trace;
import org.yarndeadline.benchmarks.workload.TraceJob;

/** Reads a SWIM trace: job, submit second, gap, and input, shuffle and output bytes. */
public final class SwimReader {
  /** Scales the jobs of Facebook's 2010 cluster from its 3,000 machines to 900. */
  public static final double FB_2010_SCALE = 0.3;

  private static final int COLUMN_COUNT = 6;
  private static final int SUBMIT = 1;
  private static final int INPUT = 3;
  private static final int SHUFFLE = 4;
  private static final int OUTPUT = 5;

  private SwimReader() {}

  /** Reads the file, and multiplies its byte counts by {@code scale}. */
  public static Trace read(Path file, double scale) {
    List<TraceJob> jobs = new ArrayList<>();
    InputLocation.forEachLine(
        file,
        (location, line) -> {
          String[] cells = line.split(line.contains("\t") ? "\t" : " +", -1);
          Arrays.setAll(cells, cell -> StringUtils.unwrap(cells[cell].strip(), '"'));
          if (Stream.of(cells).allMatch(String::isBlank)) {
            return;
          }
          location.rejectTotalsRow(cells[0]);
          if (cells.length < COLUMN_COUNT) {
            throw location.createException(
                "a SWIM line has job, submit second, gap, and input, shuffle and output bytes;"
                    + " this has only "
                    + cells.length
                    + " of the "
                    + COLUMN_COUNT);
          }
          var volume =
              new DataVolume(
                  location.parseNonNegative("input bytes", cells[INPUT]),
                  location.parseNonNegative("shuffle bytes", cells[SHUFFLE]),
                  location.parseNonNegative("output bytes", cells[OUTPUT]));
          jobs.add(
              new TraceJob(
                  location.parseNonNegative("submit second", cells[SUBMIT]),
                  volume.scaleBy(scale)));
        });
    return new Trace(
        String.valueOf(file.getFileName()),
        jobs,
        List.of(
            "order and spacing of submissions", "input, shuffle and output bytes, times " + scale),
        List.of("task counts and times, from the bytes", "container sizes"));
  }
}
