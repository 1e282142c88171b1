package org.yarndeadline.benchmarks.report;

import java.io.IOException;
import java.util.List;
import java.util.Locale;
import org.apache.commons.csv.CSVFormat;
import org.yarndeadline.benchmarks.EnumNames;
import org.yarndeadline.benchmarks.sim.JobOutcome;
import org.yarndeadline.benchmarks.workload.Job;
import org.yarndeadline.forecast.TextFormat;

/** One row for each job of each run, for finding out why a job was late. */
public final class JobsCsv {
  private static final String HEADER =
      "scheduler,scenario,variant,seed,job,name,user,queue,kind,maps,reduces,gb_seconds,alone,"
          + "submit,deadline,am_start,finish,lateness,local_maps,lost_containers,tags,lost_gb_seconds,pipeline_run,application_id\n";
  private static final CSVFormat FORMAT =
      CSVFormat.DEFAULT.builder().setRecordSeparator('\n').build();

  private final StringBuilder text = new StringBuilder(HEADER);

  public void addRun(Run run, List<JobOutcome> outcomes) throws IOException {
    for (JobOutcome outcome : outcomes) {
      Job job = outcome.job();
      FORMAT.printRecord(
          text,
          run.scheduler(),
          run.workload().scenario(),
          run.workload().variant(),
          run.workload().seed(),
          job.number(),
          TextFormat.escapeFormula(job.name()),
          TextFormat.escapeFormula(job.user()),
          job.queue(),
          EnumNames.toKebabCase(job.structure().kind()),
          job.structure().getMapStage().getTaskCount(),
          job.structure().getReduceStage().getTaskCount(),
          Math.round(job.gigabyteSeconds()),
          formatSeconds(job.standaloneSeconds()),
          formatSeconds(outcome.submitSeconds()),
          job.allowedSeconds() == null
              ? ""
              : formatSeconds(job.submitSeconds() + job.allowedSeconds()),
          formatSeconds(outcome.amStartSeconds()),
          formatSeconds(outcome.finishSeconds()),
          formatSeconds(outcome.latenessSeconds()),
          outcome.maps().nodeLocalCount(),
          outcome.lostContainers(),
          String.join(" ", job.buildTags()),
          Math.round(outcome.lostGigabyteSeconds()),
          job.stage() == null ? "" : TextFormat.escapeFormula(job.stage().getRunId()),
          job.recording() == null ? "" : TextFormat.escapeFormula(job.recording().id()));
    }
  }

  public String getText() {
    return text.toString();
  }

  private static String formatSeconds(double value) {
    return String.format(Locale.ROOT, "%.2f", value);
  }
}
