package org.yarndeadline.benchmarks.workload;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import org.apache.commons.text.StringEscapeUtils;

/** Writes Capacity's queues as a FairScheduler allocation file with the same shares and limits. */
public final class FairAllocations {
  private FairAllocations() {}

  /**
   * Calls {@code action} with {@code settings} and the path of a temporary allocation file that
   * contains {@code xml}.
   */
  public static <T> T runWithFile(
      String xml, Map<String, String> settings, Function<Map<String, String>, T> action)
      throws IOException {
    Path file = Files.createTempFile("fair-scheduler", ".xml");
    try {
      Files.writeString(file, xml);
      Map<String, String> fileSettings = new HashMap<>(settings);
      fileSettings.putIfAbsent("yarn.scheduler.fair.allocation.file", file.toString());
      return action.apply(fileSettings);
    } finally {
      Files.delete(file);
    }
  }

  public static String buildXml(QueuePlan queues) {
    var xml = new StringBuilder("<allocations>");
    // These have no effect unless preemption is enabled. The module's README lists the values
    // tested.
    xml.append("<defaultFairSharePreemptionTimeout>60</defaultFairSharePreemptionTimeout>")
        .append("<defaultFairSharePreemptionThreshold>0.5</defaultFairSharePreemptionThreshold>");
    appendChildren(queues.root(), xml);
    return xml.append("</allocations>").toString();
  }

  private static void appendChildren(QueueNode parent, StringBuilder xml) {
    for (QueueNode queue : parent.children()) {
      String name =
          StringEscapeUtils.escapeXml10(queue.path().substring(parent.path().length() + 1));
      xml.append(
              "<queue name=\"" + name + (queue.createsChildren() ? "\" type=\"parent\">" : "\">"))
          .append("<weight>" + 100 * queue.share() + "</weight>");
      if (queue.maximumShare() < 1) {
        xml.append(
            String.format(
                Locale.ROOT, "<maxResources>%.4f%%</maxResources>", 100 * queue.maximumShare()));
      }
      if (queue.children().isEmpty() && !queue.createsChildren()) {
        xml.append("<maxAMShare>" + (float) queue.amShare() + "</maxAMShare>");
      }
      appendChildren(queue, xml);
      xml.append("</queue>");
    }
  }
}
