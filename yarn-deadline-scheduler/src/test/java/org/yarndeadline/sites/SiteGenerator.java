package org.yarndeadline.sites;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.util.resource.DominantResourceCalculator;
import org.yarndeadline.testing.LoopbackRacks;

/** Generates a small, heavily loaded site from a seed. */
final class SiteGenerator {
  /**
   * The maximum nominal task duration of a stage. Actual durations vary by 50% around the nominal
   * value.
   */
  private static final int MAX_TASK_SECONDS = 120;

  /** The shortest period at which the scheduler expects runs. */
  static final int PERIOD_SECONDS = 300;

  private static final int LAST_ARRIVAL_SECONDS = 600;
  private static final int RECURRENCE_END_SECONDS = 1_500;
  private static final String CAPACITY_PREFIX = "yarn.scheduler.capacity.";

  private static final List<Site.Kind> BASE_KINDS =
      List.copyOf(EnumSet.complementOf(EnumSet.of(Site.Kind.SESSION)));

  private final SplittableRandom random;
  private final boolean hasGpus;
  private final boolean hasLabel;
  private final List<String> settings = new ArrayList<>();
  private final List<String> leaves = new ArrayList<>();
  private final List<Site.NodeSpec> nodes = new ArrayList<>();
  private final List<Site.JobSpec> jobs = new ArrayList<>();

  private SiteGenerator(long seed) {
    random = new SplittableRandom(seed);
    hasGpus = sampleBoolean(0.25);
    hasLabel = sampleBoolean(0.25);
  }

  static Site generate(long seed) {
    SiteGenerator generator = new SiteGenerator(seed);
    return generator.addReservationLoad(generator.buildSite(seed));
  }

  /** Returns the site of {@code seed} without preemption and the jobs that stress reservations. */
  static Site generateBase(long seed) {
    return new SiteGenerator(seed).buildSite(seed);
  }

  private Site addReservationLoad(Site site) {
    if (sampleBoolean(0.4)) {
      settings.add("deadline.preemption=true");
    }
    if (sampleBoolean(0.3)) {
      addSparkJob(
          random.nextInt(300),
          Site.Kind.SESSION,
          "pyspark-shell",
          "ann",
          pickRandom(leaves),
          new Site.Stage(10, generateSize(), 60),
          "deadline=12h",
          "runtime=8h");
    }
    if (sampleBoolean(0.5)) {
      addPeriodicJobs();
    }
    if (sampleBoolean(0.3)) {
      int submitSeconds = random.nextInt(900);
      String queue = pickRandom(leaves);
      Site.Stage stage = new Site.Stage(pickRandom(1, 2), generateSize(), 120);
      for (int index = random.nextInt(3, 7); index > 0; index--) {
        addSparkJob(
            submitSeconds,
            Site.Kind.EXECUTORS,
            "report",
            "user" + index,
            queue,
            stage,
            "deadline=5m",
            "runtime=2m");
      }
    }
    if (sampleBoolean(0.5)) {
      // A large job that does not end, whatever its tags say.
      addSparkJob(
          random.nextInt(600, 1_400),
          Site.Kind.EXECUTORS,
          "training",
          "bob",
          pickRandom(leaves),
          new Site.Stage(60, new Site.Size(pickRandom(1, 2, 4), 1, 0), Site.UNBOUNDED_SECONDS),
          pickRandom("untagged", "deadline=1s", "deadline=5m"),
          pickRandom("unknown", "runtime=1m"));
    }
    jobs.sort(Comparator.comparingInt(Site.JobSpec::submitSeconds));
    return new Site(site.seed(), settings, site.labelIsExclusive(), nodes, site.resizes(), jobs);
  }

  /** Adds one user's jobs that run every five minutes. They may be retired, or begin to fail. */
  private void addPeriodicJobs() {
    String queue = pickRandom(leaves);
    int runCount = pickRandom(3, 6, 6);
    int successCount = pickRandom(1, 6, 6);
    for (int index = pickRandom(1, 1, 4); index > 0; index--) {
      Site.Stage stage = new Site.Stage(pickRandom(2, 4, 8), generateSize(), 60);
      for (int run = 0; run < runCount; run++) {
        addSparkJob(
            run * PERIOD_SECONDS,
            run < successCount ? Site.Kind.EXECUTORS : Site.Kind.FAILING_AM,
            "load_" + (char) ('g' + index),
            "etl",
            queue,
            stage,
            "deadline=4m");
      }
    }
  }

  private void addSparkJob(
      int submitSeconds,
      Site.Kind kind,
      String name,
      String user,
      String queue,
      Site.Stage stage,
      String... tags) {
    jobs.add(
        new Site.JobSpec(
            submitSeconds,
            kind,
            name,
            user,
            queue,
            "",
            List.of(tags),
            1,
            1,
            List.of(stage),
            Optional.empty(),
            List.of()));
  }

  private Site buildSite(long seed) {
    if (hasGpus) {
      settings.add("yarn.resource-types=" + ResourceInformation.GPU_URI);
    }
    if (hasGpus || sampleBoolean(0.3)) {
      settings.add(
          CAPACITY_PREFIX + "resource-calculator=" + DominantResourceCalculator.class.getName());
    }
    settings.add(CAPACITY_PREFIX + "maximum-am-resource-percent=" + pickRandom(0.1, 0.2, 0.5, 0.5));
    if (hasLabel) {
      settings.add("yarn.node-labels.enabled=true");
      settings.add("root.accessible-node-labels.x.capacity=100");
    }
    addChildren("root", random.nextInt(1, 4));
    addNodes();
    for (int remaining = random.nextInt(4, 13); remaining > 0; remaining--) {
      jobs.add(
          generateJob(random.nextInt(LAST_ARRIVAL_SECONDS), "job " + (char) ('g' + remaining)));
    }
    if (sampleBoolean(0.4)) {
      addRecurringJob();
    }
    jobs.sort(Comparator.comparingInt(Site.JobSpec::submitSeconds));
    return new Site(seed, settings, sampleBoolean(0.6), nodes, generateResizes(), jobs);
  }

  private void addChildren(String parent, int count) {
    List<String> names = new ArrayList<>();
    int remaining = 100;
    for (int childIndex = 0; childIndex < count; childIndex++) {
      String name = (parent.equals("root") ? "" : parent.substring(5)) + (char) ('a' + childIndex);
      String path = parent + "." + name;
      int remainingSiblings = count - 1 - childIndex;
      int capacity =
          remainingSiblings == 0
              ? remaining
              : 10 * random.nextInt(1, remaining / 10 - remainingSiblings + 1);
      remaining -= capacity;
      names.add(name);
      settings.add(path + ".capacity=" + capacity);
      if (hasLabel) {
        settings.add(path + ".accessible-node-labels.x.capacity=" + capacity);
      }
      if (sampleBoolean(0.4)) {
        settings.add(path + ".maximum-capacity=" + Math.min(100, capacity + pickRandom(0, 10, 30)));
      }
      if (parent.equals("root") && sampleBoolean(0.3)) {
        addChildren(path, 2);
      } else {
        addLeaf(path, name);
      }
    }
    settings.add(parent + ".queues=" + String.join(",", names));
  }

  private void addLeaf(String path, String name) {
    leaves.add(name);
    settings.add(path + ".user-limit-factor=" + pickRandom(-1, -1, 1, 2, 10));
    if (sampleBoolean(0.35)) {
      settings.add(path + ".minimum-user-limit-percent=" + pickRandom(25, 50));
    }
    if (sampleBoolean(0.2)) {
      settings.add(path + ".ordering-policy=fair");
    }
    if (sampleBoolean(0.1)) {
      settings.add(path + ".max-parallel-apps=" + pickRandom(2, 4));
    }
  }

  private void addNodes() {
    int defaultGb = pickRandom(8, 16, 16, 32);
    int count = random.nextInt(hasLabel ? 4 : 2, 8);
    for (int nodeIndex = 0; nodeIndex < count; nodeIndex++) {
      int gb = sampleBoolean(0.75) ? defaultGb : pickRandom(8, 16, 32);
      int gpus = hasGpus && (nodeIndex == 0 || sampleBoolean(0.4)) ? pickRandom(2, 4) : 0;
      nodes.add(
          new Site.NodeSpec(
              LoopbackRacks.formatHost(1 + nodeIndex % 2, nodeIndex + 1),
              hasLabel && nodeIndex >= count - 2 ? Site.LABEL : "",
              new Site.Size(gb, sampleBoolean(0.7) ? gb : gb / 2, gpus)));
    }
  }

  /**
   * Generates node resizes. A node that is downsized below its usage has negative available
   * resources.
   */
  private List<Site.Resize> generateResizes() {
    List<Site.Resize> resizes = new ArrayList<>();
    for (int remaining = pickRandom(0, 0, 1, 2); remaining > 0; remaining--) {
      Site.NodeSpec node = pickRandom(nodes);
      Site.Size originalSize = node.size();
      Site.Size size =
          pickRandom(
              new Site.Size(originalSize.gb() / 2, originalSize.vcores(), originalSize.gpus()),
              new Site.Size(originalSize.gb(), originalSize.vcores() / 4, originalSize.gpus()),
              new Site.Size(originalSize.gb(), originalSize.vcores(), 0),
              new Site.Size(originalSize.gb() * 2, originalSize.vcores() * 2, originalSize.gpus()));
      resizes.add(new Site.Resize(random.nextInt(60, 900), node.host(), size));
    }
    return resizes;
  }

  /** Adds one recurring job, which loads its queue for most of the run. */
  private void addRecurringJob() {
    Site.Kind kind =
        pickRandom(Site.Kind.TASKS, Site.Kind.TASKS, Site.Kind.EXECUTORS, Site.Kind.AM_ONLY);
    int periodSeconds = kind == Site.Kind.AM_ONLY ? 20 : pickRandom(40, 60);
    int gb = pickRandom(1, 2, 4);
    int clusterGb = nodes.stream().mapToInt(node -> node.size().gb()).sum();
    Site.Stage stage =
        new Site.Stage(Math.max(1, clusterGb / gb / pickRandom(1, 2)), new Site.Size(gb, 1, 0), 60);
    List<String> tags =
        sampleBoolean(0.7) ? List.of("deadline=" + pickRandom(5, 10) + "m") : List.of();
    String queue = pickRandom(leaves);
    for (int submitSeconds = 0;
        submitSeconds < RECURRENCE_END_SECONDS;
        submitSeconds += periodSeconds) {
      jobs.add(
          new Site.JobSpec(
              submitSeconds,
              kind,
              "stream",
              "sam",
              queue,
              "",
              tags,
              1,
              kind == Site.Kind.AM_ONLY ? gb : 1,
              List.of(stage),
              Optional.empty(),
              List.of()));
    }
  }

  private Site.JobSpec generateJob(int submitSeconds, String name) {
    Site.Kind kind = sampleBoolean(0.35) ? Site.Kind.TASKS : pickRandom(BASE_KINDS);
    List<Site.Stage> stages = generateStages(kind);
    int gangSize = kind == Site.Kind.GANG ? stages.getFirst().containerCount() : 1;
    gangSize = sampleBoolean(0.04) ? pickRandom(3, 500) : gangSize;
    return new Site.JobSpec(
        submitSeconds,
        kind,
        name,
        pickRandom("ann", "bob", "cy"),
        pickRandom(leaves),
        hasLabel && sampleBoolean(0.3) ? Site.LABEL : "",
        generateTags(stages, gangSize),
        gangSize,
        pickRandom(1, 1, 1, 2, 2, 4),
        stages,
        sampleBoolean(0.2) ? Optional.of(pickRandom(nodes).host()) : Optional.empty(),
        sampleBoolean(0.1) ? List.of(pickRandom(nodes).host()) : List.of());
  }

  private List<Site.Stage> generateStages(Site.Kind kind) {
    int seconds = pickRandom(6, 20, 40, MAX_TASK_SECONDS);
    return switch (kind) {
      case TASKS -> {
        Site.Size size = generateSize();
        int taskCount = Math.max(1, pickRandom(4, 40, 150, 400) / size.gb());
        Site.Stage maps = new Site.Stage(taskCount, size, seconds);
        yield sampleBoolean(0.3)
            ? List.of(maps, new Site.Stage(pickRandom(1, 4), generateSize(), pickRandom(20, 60)))
            : List.of(maps);
      }
      case EXECUTORS, SESSION ->
          List.of(
              new Site.Stage(
                  pickRandom(1, 2, 4, 10),
                  generateSize(),
                  pickRandom(60, 200, Site.UNBOUNDED_SECONDS)));
      case GANG ->
          List.of(new Site.Stage(pickRandom(2, 3, 4, 8), generateSize(), pickRandom(30, 90, 180)));
      case AM_ONLY ->
          List.of(new Site.Stage(0, generateSize(), pickRandom(20, 120, Site.UNBOUNDED_SECONDS)));
      case FAILING_TASKS, FAILING_AM ->
          List.of(new Site.Stage(pickRandom(4, 20), generateSize(), 3));
    };
  }

  private Site.Size generateSize() {
    return new Site.Size(
        pickRandom(1, 1, 1, 2, 2, 3, 4, 4, 6, 8, 12, 24),
        pickRandom(1, 1, 1, 2, 4),
        hasGpus && sampleBoolean(0.3) ? pickRandom(1, 1, 2) : 0);
  }

  private List<String> generateTags(List<Site.Stage> stages, int gangSize) {
    List<String> tags = new ArrayList<>();
    if (sampleBoolean(0.45)) {
      tags.add("deadline=" + pickRandom("1s", "3m", "10m", "20m", "2h"));
    }
    if (sampleBoolean(0.3)) {
      int actualSeconds = Math.min(8 * 3600, stages.stream().mapToInt(Site.Stage::seconds).sum());
      tags.add(
          "runtime="
              + pickRandom(actualSeconds + "s", actualSeconds + "s", "5s", "8h", "python3.11"));
    }
    if (gangSize > 1) {
      tags.add("gang=" + gangSize);
    }
    return tags;
  }

  private boolean sampleBoolean(double probability) {
    return random.nextDouble() < probability;
  }

  @SafeVarargs
  private <T> T pickRandom(T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private <T> T pickRandom(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
