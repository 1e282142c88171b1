package org.yarndeadline.benchmarks.trace;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.ParserConfigurationException;
import org.apache.hadoop.util.XMLUtils;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler;
import org.w3c.dom.Document;
import org.w3c.dom.NodeList;
import org.w3c.dom.ls.DOMImplementationLS;
import org.xml.sax.SAXException;
import org.xml.sax.helpers.DefaultHandler;
import org.yarndeadline.benchmarks.InputException;
import org.yarndeadline.benchmarks.ResourceManagerFactory;
import org.yarndeadline.benchmarks.workload.FairAllocations;
import org.yarndeadline.benchmarks.workload.QueueNode;
import org.yarndeadline.benchmarks.workload.QueuePlan;

/** Reads an operator's {@code fair-scheduler.xml}. */
final class FairAllocationReader {
  static final String FILE_NAME = "fair-scheduler.xml";

  /** Replayed jobs stay in their recorded queues, and their users' groups are unknown. */
  private static final List<String> REMOVED_ELEMENTS =
      List.of("queuePlacementPolicy", "aclSubmitApps", "aclAdministerApps");

  private FairAllocationReader() {}

  static boolean isAllocationFile(Path file) {
    return Files.isRegularFile(file)
        && parseXml(file)
            .map(xml -> xml.getDocumentElement().getTagName().equals("allocations"))
            .orElse(false);
  }

  /**
   * Returns settings that run FairScheduler with {@code file}, and give CapacityScheduler the same
   * queues.
   */
  static Map<String, String> readSettings(Path file, long clusterMb) {
    Document document =
        parseXml(file).orElseThrow(() -> new InputException(file + ": not well-formed XML"));
    for (String tag : REMOVED_ELEMENTS) {
      NodeList elements = document.getElementsByTagName(tag);
      while (elements.getLength() > 0) {
        elements.item(0).getParentNode().removeChild(elements.item(0));
      }
    }
    String xml =
        ((DOMImplementationLS) document.getImplementation())
            .createLSSerializer()
            .writeToString(document.getDocumentElement());
    Map<String, String> settings = new TreeMap<>();
    settings.put(YarnConfiguration.RM_SCHEDULER, FairScheduler.class.getName());
    settings.put(QueuePlan.FAIR_ALLOCATIONS_KEY, xml.replaceFirst("^<\\?xml.*?\\?>", ""));
    try {
      FairAllocations.runWithFile(
              requireNonNull(settings.get(QueuePlan.FAIR_ALLOCATIONS_KEY)),
              settings,
              fileSettings -> readQueues(fileSettings, clusterMb))
          .addCapacitySettings((double) clusterMb, settings);
    } catch (InputException | IOException exception) {
      throw new InputException(file + ": " + exception.getMessage(), exception);
    }
    return settings;
  }

  private static FairQueue readQueues(Map<String, String> settings, long clusterMb) {
    try (var rm = ResourceManagerFactory.start(settings, () -> 0, _ -> {})) {
      QueueNode.addClusterNode(rm, clusterMb);
      return FairQueue.of(((FairScheduler) rm.getScheduler()).getQueueManager().getRootQueue());
    }
  }

  private static Optional<Document> parseXml(Path file) {
    try {
      DocumentBuilder builder = XMLUtils.newSecureDocumentBuilderFactory().newDocumentBuilder();
      // The default handler would print each error.
      builder.setErrorHandler(new DefaultHandler());
      return Optional.of(builder.parse(file.toFile()));
    } catch (IOException | SAXException | ParserConfigurationException malformed) {
      return Optional.empty();
    }
  }
}
