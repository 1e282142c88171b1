package org.yarndeadline.benchmarks.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.yarndeadline.benchmarks.workload.QueuePlan;
import org.yarndeadline.testkit.rm.Submission;

/**
 * The size of a cluster and its workload.
 *
 * @param jobs the number of concurrent jobs; each job that finishes is replaced
 * @param tasks the mean task count of a job, all requested at its start
 * @param taskSeconds the mean task duration
 */
record LoadSpec(int nodes, int jobs, int queues, int tasks, double taskSeconds, Style style) {
  /** How the workload differs from plain MapReduce jobs. */
  enum Style {
    PLAIN(""),
    LIMITS(", user limits binding"),
    SPARK(", as Spark executors"),
    LABELS(", half of the nodes and jobs labelled"),
    BLACKLISTS(", each job blacklisting ten nodes"),
    REQUEST_IDS(", a request id for each task");

    private final String label;

    Style(String label) {
      this.label = label;
    }
  }

  /** The node label of {@link Style#LABELS}. */
  static final String PARTITION = "other";

  static final int CONTAINER_MB = 1024;
  static final int SLOTS_PER_NODE = 16;

  static final LoadSpec SMALL = new LoadSpec(100, 50, 4, 200, 16);
  static final LoadSpec MODEST = new LoadSpec(500, 250, 10, 200, 16);
  static final LoadSpec MEDIUM = new LoadSpec(2_000, 1_000, 20, 200, 16);
  static final LoadSpec LARGE = new LoadSpec(10_000, 10_000, 500, 120, 60);

  private static final int USERS_PER_QUEUE = 5;
  private static final int LEAVES_PER_PARENT = 25;
  private static final double TOTAL_USER_LIMIT_FRACTION = 0.9;

  LoadSpec(int nodes, int jobs, int queues, int tasks, double taskSeconds) {
    this(nodes, jobs, queues, tasks, taskSeconds, Style.PLAIN);
  }

  LoadSpec withStyle(Style newStyle) {
    return new LoadSpec(nodes, jobs, queues, tasks, taskSeconds, newStyle);
  }

  LoadSpec withTasks(int newTasks, double newSeconds) {
    return new LoadSpec(nodes, jobs, queues, newTasks, newSeconds, style);
  }

  /** Returns a copy with the node, job and queue counts multiplied by {@code factor}. */
  LoadSpec withScale(double factor) {
    return new LoadSpec(
        (int) Math.ceil(nodes * factor),
        (int) Math.ceil(jobs * factor),
        (int) Math.ceil(queues * factor),
        tasks,
        taskSeconds,
        style);
  }

  /**
   * Creates the submission for {@code jobIndex}. Three in five jobs have a deadline of 10 to 60
   * minutes.
   */
  Submission createSubmission(int number, int jobIndex) {
    int indexInQueue = jobIndex / queues;
    return new Submission(
        number,
        "job " + number,
        style == Style.SPARK ? "SPARK" : "MAPREDUCE",
        "user" + jobIndex % queues + "-" + indexInQueue % USERS_PER_QUEUE,
        "leaf" + jobIndex % queues,
        (number + indexInQueue) % 5 < 3 ? Set.of("deadline=" + (10 + number % 51) + "m") : Set.of(),
        CONTAINER_MB,
        0,
        "",
        Map.of());
  }

  /** Builds leaf queues of equal capacity, under the minimum number of parent queues. */
  QueuePlan buildQueuePlan() {
    Map<String, String> settings = new TreeMap<>();
    settings.put("maximum-applications", "10000000");
    settings.put("maximum-am-resource-percent", "1");
    Map<String, List<String>> children = new TreeMap<>();
    for (int leaf = 0; leaf < queues; leaf++) {
      String parent = QueuePlan.ROOT;
      if (queues > LEAVES_PER_PARENT) {
        parent += ".parent" + leaf / LEAVES_PER_PARENT;
        if (!children.containsKey(parent)) {
          children
              .computeIfAbsent(QueuePlan.ROOT, path -> new ArrayList<>())
              .add("parent" + leaf / LEAVES_PER_PARENT);
        }
      }
      children.computeIfAbsent(parent, path -> new ArrayList<>()).add("leaf" + leaf);
      settings.put(
          parent + ".leaf" + leaf + ".user-limit-factor",
          String.valueOf(
              style == Style.LIMITS ? TOTAL_USER_LIMIT_FRACTION / USERS_PER_QUEUE : queues));
    }
    children.forEach((parent, names) -> {
      settings.put(parent + ".queues", String.join(",", names));
      for (String name : names) {
        settings.put(parent + "." + name + ".capacity", String.valueOf(100.0 / names.size()));
        if (style == Style.LABELS) {
          settings.put(
              parent + "." + name + ".accessible-node-labels." + PARTITION + ".capacity",
              String.valueOf(100.0 / names.size()));
          settings.put(
              QueuePlan.ROOT + ".accessible-node-labels." + PARTITION + ".capacity", "100");
        }
      }
    });
    return new QueuePlan(
        settings.entrySet().stream()
            .collect(
                Collectors.toMap(entry -> QueuePlan.PREFIX + entry.getKey(), Map.Entry::getValue)));
  }

  /** Returns the queue names on the path from the root to the first leaf queue. */
  List<String> getFirstLeafPathComponents() {
    return queues > LEAVES_PER_PARENT ? List.of("parent0", "leaf0") : List.of("leaf0");
  }

  String getLabel() {
    return String.format(
        Locale.ROOT,
        "%,d nodes, %,d jobs of %,d tasks, %,d queues%s",
        nodes,
        jobs,
        tasks,
        queues,
        style.label);
  }
}
