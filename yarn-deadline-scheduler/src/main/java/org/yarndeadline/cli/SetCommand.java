package org.yarndeadline.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "set",
    description =
        "Changes or clears a job's deadline. For its owner and its queue's administrators.")
final class SetCommand implements Callable<Integer> {
  @Mixin private final ClusterOptions cluster = new ClusterOptions();
  @Mixin private final OutputPrinter output = new OutputPrinter();

  @Parameters(
      index = "0",
      paramLabel = "APP",
      description = "An application id, or a MapReduce job id.")
  private String id = "";

  @Parameters(
      index = "1..*",
      arity = "1..*",
      paramLabel = "DEADLINE",
      description =
          "As in a tag (2h from submission, 06:00, 2027-01-02T06:00Z), now+30m, or none to clear it.")
  private List<String> deadlineArguments = new ArrayList<>();

  @Override
  public Integer call() throws CommandException, InterruptedException {
    JsonNode body =
        JsonNodeFactory.instance.objectNode().put("deadline", String.join(" ", deadlineArguments));
    JobView job =
        new JobView(cluster.connect().put(RestClient.buildJobPath(id) + "/deadline", body));
    String message =
        job.hasField("deadline")
            ? " is now due at " + job.getText("/deadline")
            : " now has no deadline";
    output.print(job.json(), () -> List.of(List.of(job.getText("/id") + message + ".")));
    return ExitCodes.SUCCESS;
  }
}
