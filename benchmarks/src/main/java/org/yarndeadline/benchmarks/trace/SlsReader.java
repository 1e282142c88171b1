package org.yarndeadline.benchmarks.trace;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.yarndeadline.benchmarks.workload.JobKind;
import org.yarndeadline.benchmarks.workload.JobStructure;
import org.yarndeadline.benchmarks.workload.Stage;
import org.yarndeadline.benchmarks.workload.Trace;
import org.yarndeadline.benchmarks.workload.TraceJob;

/** Reads the JSON input of Hadoop's Scheduler Load Simulator. */
final class SlsReader {
  private SlsReader() {}

  static Trace read(Path file) {
    List<TraceJob> jobs = new ArrayList<>();
    JsonObjects.forEach(
        file,
        0,
        (location, object) -> {
          // One object may describe the cluster, which the command line does here.
          if (!object.has("num.nodes")) {
            var fields = Fields.of(location, object);
            int copies = location.requireCount("job.count", fields.getNonNegative("job.count", 1));
            jobs.addAll(Collections.nCopies(copies, parseJob(fields, object.path("job.tasks"))));
          }
        });
    return new Trace(
        String.valueOf(file.getFileName()),
        jobs,
        List.of("submit times", "task counts, times and sizes", "users and queues"),
        List.of(
            "a block of input for each map, in place of the recorded host",
            "no time for shuffles"));
  }

  private static TraceJob parseJob(Fields parseJob, JsonNode tasks) {
    List<Fields> maps = new ArrayList<>();
    List<Fields> reduces = new ArrayList<>();
    for (JsonNode object : tasks) {
      var task = Fields.of(parseJob.location(), object);
      ("reduce".equalsIgnoreCase(task.getText("container.type")) ? reduces : maps).add(task);
    }
    Stage firstStage = parseStage(maps.isEmpty() ? reduces : maps);
    if (firstStage.getTaskCount() == 0) {
      throw parseJob.location().createException("job.tasks is missing or empty");
    }
    return new TraceJob(
        parseJob.getNonNegative("job.start.ms") / 1000,
        new JobStructure(
            JobKind.MAPREDUCE, firstStage, maps.isEmpty() ? Stage.NONE : parseStage(reduces), 0, 1),
        parseJob.getText("job.id"),
        parseJob.getText("job.user"),
        parseJob.getText("job.queue.name"),
        null);
  }

  /** Tasks of one type, which all get the size of the largest. */
  private static Stage parseStage(List<Fields> tasks) {
    List<Double> seconds = new ArrayList<>();
    int memoryMb = 0;
    for (Fields task : tasks) {
      InputLocation location = task.location();
      double millis =
          task.getNonNegative("container.duration.ms", task.getNonNegative("duration.ms", -1));
      if (millis < 0) {
        millis =
            task.getNonNegative("container.end.ms") - task.getNonNegative("container.start.ms");
      }
      int copies = location.requireCount("count", task.getNonNegative("count", 1));
      location.requireCount("the number of tasks", seconds.size() + copies);
      seconds.addAll(
          Collections.nCopies(copies, location.requireSeconds("a task's time", millis / 1000)));
      memoryMb = Math.max(memoryMb, task.getMemoryMb("container.memory-mb"));
    }
    return new Stage(List.copyOf(seconds), memoryMb);
  }
}
