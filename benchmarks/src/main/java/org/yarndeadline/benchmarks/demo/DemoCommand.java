package org.yarndeadline.benchmarks.demo;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.hadoop.util.ShutdownHookManager;
import org.apache.hadoop.yarn.webapp.util.WebAppUtils;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.benchmarks.LogFile;
import org.yarndeadline.web.DeadlineServlet;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

/** {@code yarn-deadline demo}. */
@Command(
    name = "demo",
    description = "Runs real word counts, one of them urgent, on an embedded Hadoop cluster.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class DemoCommand implements Callable<Integer> {
  /**
   * Alone, the urgent job is one wave of maps and a reduce. The batch jobs have seven waves between
   * them, so in submission order it starts after its deadline.
   */
  private static final Scenario SCENARIO =
      new Scenario(2, 28, 6, Duration.ofSeconds(15), Duration.ofSeconds(130));

  /** What a shell reports for Ctrl-C. */
  private static final int SIGINT_EXIT_CODE = 130;

  @ParentCommand private LogFile.Owner parentCommand;
  @Spec private CommandSpec spec;

  @Option(
      names = "--input",
      paramLabel = "DIR",
      description = "UTF-8 text files for the urgent job to count (default: generated text).")
  private @Nullable Path input;

  @Option(
      names = "--output",
      paramLabel = "DIR",
      description = "A new or empty folder for the urgent job's part-* files.")
  private @Nullable Path output;

  @Option(
      names = "--scheduler",
      paramLabel = "NAME",
      defaultValue = "deadline",
      description = "One of ${COMPLETION-CANDIDATES} (default: ${DEFAULT-VALUE}).")
  private SchedulerChoice scheduler;

  @Option(
      names = "--keep-running",
      description = "Leave the cluster up for your own jobs, until Ctrl-C.")
  private boolean keepRunning;

  @Override
  public Integer call() throws IOException, InterruptedException {
    LoopbackHosts.requireLinux();
    OutputDirectory outputDirectory = output == null ? null : OutputDirectory.validate(output);
    TextSource text = input == null ? new GeneratedText() : validateInput(input);

    parentCommand.getLogFile().captureAllOutput();
    getOut().println("Starting HDFS and YARN on three hosts with the " + scheduler + " scheduler.");
    getOut().println("Hadoop's log: " + parentCommand.getLogFile().getPath());
    AtomicBoolean running = new AtomicBoolean(true);
    Runtime.getRuntime().addShutdownHook(new Thread(() -> printStopMessage(running.get())));
    try (MiniCluster cluster =
        new MiniCluster(MiniCluster.getBundledConfDirectory(), scheduler, Map.of())) {
      runJobs(cluster, text, outputDirectory);
      if (keepRunning) {
        printClientInstructions(cluster);
        Thread.currentThread().join();
      }
    } catch (IOException | RuntimeException e) {
      // After Ctrl-C the shutdown hook stops the cluster while this thread uses it, so the
      // exception is expected.
      if (ShutdownHookManager.get().isShutdownInProgress()) {
        return SIGINT_EXIT_CODE;
      }
      throw e;
    } finally {
      running.set(false);
    }
    return ExitCode.OK;
  }

  private void printStopMessage(boolean running) {
    if (running) {
      getOut().printf("%nStopping the cluster...%n");
    }
  }

  private TextSource validateInput(Path directory) throws IOException {
    InputDirectory inputDirectory = InputDirectory.validate(directory);
    getOut()
        .printf(
            "Input files: %d (hidden or special ones skipped: %d).%n",
            inputDirectory.files().size(), inputDirectory.skippedCount());
    return inputDirectory;
  }

  private void runJobs(
      MiniCluster cluster, TextSource text, @Nullable OutputDirectory outputDirectory)
      throws IOException, InterruptedException {
    getOut()
        .printf(
            "Each map takes at least %d s, as on a large input. Each # is a container.%n%n",
            SCENARIO.mapTime().toSeconds());
    if (scheduler == SchedulerChoice.DEADLINE) {
      getOut()
          .printf(
              "Watch the jobs at %s%s%n%n",
              WebAppUtils.getRMWebAppURLWithScheme(cluster.getConfiguration()),
              DeadlineServlet.PATH);
    }
    ProgressPrinter printer = new ProgressPrinter(getOut());
    List<SubmittedJob> jobs = SCENARIO.submitJobs(cluster, text, printer);
    printer.printResults(Scenario.awaitResults(jobs, printer));
    if (outputDirectory != null) {
      outputDirectory.copyFrom(cluster.getHdfs(), jobs.get(jobs.size() - 1).getOutputPath());
      getOut().println("The urgent job's counts are in " + outputDirectory.path());
    }
  }

  private void printClientInstructions(MiniCluster cluster) {
    getOut()
        .printf(
            """
            The cluster is still running. Submit a job from another terminal:

              %1$s wordcount -Dmapreduce.job.tags=deadline=2m /input/urgent /output/mine
              %1$s fs -cat '/output/mine/part-*'
              %1$s jar YOUR.jar MAIN -Dmapreduce.job.tags=deadline=2m ARGUMENTS

            ResourceManager: %2$s/cluster
            Press Ctrl-C to stop it and delete its data.
            """,
            cluster.getClientScript(),
            WebAppUtils.getRMWebAppURLWithScheme(cluster.getConfiguration()));
  }

  private PrintWriter getOut() {
    return spec.commandLine().getOut();
  }
}
