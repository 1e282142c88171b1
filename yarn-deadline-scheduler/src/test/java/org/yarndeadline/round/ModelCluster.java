package org.yarndeadline.round;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.yarndeadline.estimate.ContainerExit;
import org.yarndeadline.estimate.Estimator;
import org.yarndeadline.mcf.FlowSolver;
import org.yarndeadline.mcf.Solver;
import org.yarndeadline.model.AllocationPlan;
import org.yarndeadline.model.ContainerAllocation;
import org.yarndeadline.model.DataLocation;
import org.yarndeadline.model.Demand;
import org.yarndeadline.model.DominantResource;
import org.yarndeadline.model.Fleet;
import org.yarndeadline.model.Framework;
import org.yarndeadline.model.Job;
import org.yarndeadline.model.JobSpec;
import org.yarndeadline.model.Leaf;
import org.yarndeadline.model.Locality;
import org.yarndeadline.model.Node;
import org.yarndeadline.model.NodePressure;
import org.yarndeadline.model.NodeReservation;
import org.yarndeadline.model.NodeSpeed;
import org.yarndeadline.model.Partition;
import org.yarndeadline.model.Queue;
import org.yarndeadline.model.Resources;
import org.yarndeadline.model.Role;
import org.yarndeadline.model.RunningTask;
import org.yarndeadline.model.Snapshot;
import org.yarndeadline.model.TaskGroup;
import org.yarndeadline.pipeline.Pipelines;
import org.yarndeadline.preschedule.order.Policies;
import org.yarndeadline.settings.SettingValues;

/**
 * A seeded random cluster, built from the planner's own types. It applies each plan without
 * validation, so that a test observes any planning error.
 */
final class ModelCluster {
  static final Resources MINIMUM_ALLOCATION = Resources.of(1024, 1);
  private static final List<String> PARTITIONS = List.of(Partition.DEFAULT, "gpu");
  private static final SettingValues SETTINGS = new SettingValues(Map.of());

  /** A node, and its partition. */
  record ModelNode(Node node, String partition) {}

  /**
   * {@code guarantee} and {@code maximum} are fractions of each partition. The leaves under one
   * parent are its only children.
   */
  record QueueConfig(String path, double guarantee, double maximum, double userLimitFactor) {}

  /** A job with one demand. With {@code strict}, it runs only on {@code dataHosts}. */
  static final class ModelJob implements DataLocation {
    JobSpec spec;
    QueueConfig queueConfig;
    int priority;
    long submittedAtMs;
    OptionalLong deadlineMs;
    Resources size;
    String partition;
    int pendingTasks;
    int taskSeconds;
    Set<String> dataHosts = Set.of();
    Set<String> blacklist = Set.of();
    boolean strict;

    @Override
    public Collection<String> places() {
      return dataHosts;
    }

    @Override
    public int tasksAt(String resourceName) {
      return dataHosts.contains(resourceName) ? pendingTasks : 0;
    }

    @Override
    public int allowedOn(Node node) {
      return blacklist.contains(node.host()) || (strict && !dataHosts.contains(node.host()))
          ? 0
          : pendingTasks;
    }
  }

  record RunningContainer(
      ModelJob modelJob, ModelNode modelNode, RunningTask task, long endsAtMs) {}

  final List<ModelNode> modelNodes = new ArrayList<>();
  final List<QueueConfig> leafConfigs = new ArrayList<>();
  final List<ModelJob> jobs = new ArrayList<>();
  final List<RunningContainer> running = new ArrayList<>();
  final QueueConfig parent;
  final Random random;
  long nowMs = 1_000_000;

  private final Estimator estimator = new Estimator(id -> 0);
  private final Planner planner =
      new Planner(
          estimator,
          new Pipelines(),
          Policies::getPolicy,
          exception -> {
            throw new AssertionError(exception);
          });
  private final Solver solver = new FlowSolver();
  private long nextContainerId;

  ModelCluster(long seed) {
    this(seed, 3);
  }

  ModelCluster(long seed, int minNodeCount) {
    random = new Random(seed);
    for (int index = 0, count = minNodeCount + random.nextInt(8); index < count; index++) {
      Resources total = Resources.of(1024L * (4 + random.nextInt(9)), 4 + random.nextInt(6));
      NodeSpeed speed = new NodeSpeed(0.5 + 0.5 * random.nextInt(3), 1, 0);
      Node node =
          new Node(
              "n" + index,
              "h" + index,
              "/r" + index % 2,
              total,
              total,
              total.none(),
              speed,
              0,
              NodePressure.NONE);
      modelNodes.add(
          new ModelNode(
              node, PARTITIONS.get(index == 0 ? 1 : index < 3 ? 0 : random.nextInt(5) / 4)));
    }
    parent = new QueueConfig("root.p", 0.6, 0.6 + 0.2 * random.nextInt(3), -1);
    for (String path : List.of("root.p.a", "root.p.b", "root.c")) {
      double maximum =
          (path.equals("root.c") ? 1 : parent.maximum()) * (random.nextBoolean() ? 1 : 0.7);
      leafConfigs.add(
          new QueueConfig(
              path,
              path.equals("root.c") ? 0.4 : 0.3,
              maximum,
              List.of(1.0, 2.0, -1.0).get(random.nextInt(3))));
    }
  }

  /** Adds a job that can always run eventually. */
  ModelJob addJob() {
    ModelJob modelJob = new ModelJob();
    String id = "job" + jobs.size();
    modelJob.spec =
        new JobSpec(
            id,
            jobs.size(),
            "user" + random.nextInt(3),
            Framework.OTHER,
            id,
            OptionalLong.empty(),
            1,
            JobSpec.Kind.BATCH,
            Optional.empty(),
            "",
            id);
    modelJob.queueConfig = leafConfigs.get(random.nextInt(leafConfigs.size()));
    modelJob.priority = random.nextInt(6) / 5;
    modelJob.submittedAtMs = nowMs;
    modelJob.deadlineMs =
        random.nextBoolean()
            ? OptionalLong.of(nowMs + 1000L * random.nextInt(400))
            : OptionalLong.empty();
    ModelNode dataNode = modelNodes.get(random.nextInt(modelNodes.size()));
    modelJob.partition = dataNode.partition();
    Resources maxSize =
        getPartitionTotal(modelJob.partition)
            .times(modelJob.queueConfig.maximum())
            .roundedDownTo(MINIMUM_ALLOCATION);
    modelJob.size =
        Resources.of(1024L * (1 + random.nextInt(4)), 1 + random.nextInt(2)).cappedAt(maxSize);
    modelJob.pendingTasks = 1 + random.nextInt(15);
    modelJob.taskSeconds = 3 + random.nextInt(20);
    if (random.nextBoolean()) {
      modelJob.dataHosts = Set.of(dataNode.node().host());
      modelJob.strict = random.nextInt(4) == 0;
    }
    ModelNode otherNode = modelNodes.get(random.nextInt(modelNodes.size()));
    if (!otherNode.equals(dataNode) && random.nextInt(3) == 0) {
      modelJob.blacklist = Set.of(otherNode.node().host());
    }
    jobs.add(modelJob);
    estimator.onJobAdded(modelJob.spec);
    return modelJob;
  }

  /** Advances the clock by one second and finishes the tasks whose end time has passed. */
  void advanceOneSecond() {
    nowMs += 1000;
    for (RunningContainer ended :
        running.stream().filter(candidate -> candidate.endsAtMs() <= nowMs).toList()) {
      running.remove(ended);
      estimator.onTaskEnded(ended.task(), ContainerExit.EXITED, nowMs, getClusterTotal());
    }
  }

  AllocationPlan planRound() {
    Map<String, Job> jobsById = new LinkedHashMap<>();
    jobs.forEach(modelJob -> jobsById.put(modelJob.spec.id(), buildJob(modelJob)));
    Snapshot snapshot =
        new Snapshot(
            nowMs,
            SETTINGS.getSchedulerSettings(),
            getClusterTotal(),
            MINIMUM_ALLOCATION,
            PARTITIONS.stream().map(name -> buildPartition(name, jobsById)).toList(),
            jobsById,
            id ->
                running.stream()
                    .map(RunningContainer::task)
                    .filter(task -> task.nodeId().equals(id))
                    .toList());
    return planner.planRound(snapshot, planner.rankJobs(snapshot, 0), Set.of(), Map.of(), solver);
  }

  ModelJob getModelJob(ContainerAllocation allocation) {
    return jobs.get((int) allocation.job().spec().sequence());
  }

  ModelNode getModelNode(ContainerAllocation allocation) {
    return modelNodes.stream()
        .filter(candidate -> candidate.node().id().equals(allocation.node().id()))
        .findAny()
        .orElseThrow();
  }

  void applyAllocation(ContainerAllocation allocation) {
    ModelJob modelJob = getModelJob(allocation);
    modelJob.pendingTasks--;
    RunningTask task =
        new RunningTask(
            nextContainerId++,
            modelJob.spec.id(),
            allocation.node().id(),
            1,
            Role.WORKER,
            modelJob.size,
            Locality.NODE,
            allocation.node().pace(),
            nowMs);
    running.add(
        new RunningContainer(
            modelJob, getModelNode(allocation), task, nowMs + 1000L * modelJob.taskSeconds));
    estimator.onTaskStarted(task, getClusterTotal());
    planner.onCommitted(allocation);
  }

  /** Counts the container of {@code reservation} against its queue and user, as planning does. */
  void addReservationUsage(NodeReservation reservation) {
    ModelJob modelJob =
        jobs.stream()
            .filter(candidate -> candidate.spec.id().equals(reservation.jobId()))
            .findAny()
            .orElseThrow();
    running.add(
        new RunningContainer(
            modelJob, new ModelNode(modelNodes.get(0).node(), "held"), null, Long.MAX_VALUE));
  }

  Resources getUsed(Predicate<RunningContainer> filter) {
    return running.stream()
        .filter(filter)
        .map(candidate -> candidate.modelJob().size)
        .reduce(MINIMUM_ALLOCATION.none(), Resources::plus);
  }

  Resources getUsed(String path, String partition) {
    return getUsed(candidate ->
        candidate.modelJob().queueConfig.path().startsWith(path)
            && candidate.modelJob().partition.equals(partition));
  }

  Resources getFree(ModelNode modelNode) {
    return modelNode
        .node()
        .total()
        .minus(getUsed(candidate -> candidate.modelNode().equals(modelNode)));
  }

  Resources getPartitionTotal(String partition) {
    return modelNodes.stream()
        .filter(modelNode -> modelNode.partition().equals(partition))
        .map(modelNode -> modelNode.node().total())
        .reduce(MINIMUM_ALLOCATION.none(), Resources::plus);
  }

  Resources getClusterTotal() {
    return getPartitionTotal(PARTITIONS.get(0)).plus(getPartitionTotal(PARTITIONS.get(1)));
  }

  private Job buildJob(ModelJob modelJob) {
    TaskGroup group =
        new TaskGroup(
            0,
            modelJob.pendingTasks,
            modelJob,
            modelJob.dataHosts.isEmpty() ? Locality.ANY : Locality.NODE,
            modelJob.strict ? Locality.RACK : Locality.ANY,
            modelJob.strict || !modelJob.blacklist.isEmpty(),
            0);
    return new Job(
        modelJob.spec,
        modelJob.queueConfig.path(),
        modelJob.submittedAtMs,
        modelJob.deadlineMs,
        Job.Stage.RUNNING,
        modelJob.priority,
        1,
        Map.of(modelJob.partition, getUsed(candidate -> candidate.modelJob().equals(modelJob))),
        modelJob.pendingTasks == 0
            ? List.of()
            : List.of(
                new Demand(
                    1,
                    Role.WORKER,
                    modelJob.size,
                    DominantResource.NEITHER,
                    modelJob.partition,
                    true,
                    modelJob.pendingTasks,
                    List.of(group))),
        modelJob.submittedAtMs);
  }

  private Partition buildPartition(String name, Map<String, Job> jobsById) {
    List<ModelNode> members =
        modelNodes.stream().filter(modelNode -> modelNode.partition().equals(name)).toList();
    List<Node> openNodes =
        members.stream()
            .map(modelNode -> modelNode.node().withFree(getFree(modelNode)))
            .filter(node -> MINIMUM_ALLOCATION.fitsIn(node.free()))
            .toList();
    List<Queue> leaves =
        leafConfigs.stream()
            .map(queueConfig -> buildQueue(queueConfig, name, List.of(), jobsById))
            .toList();
    List<Queue> rootChildren =
        List.of(leaves.get(2), buildQueue(parent, name, leaves.subList(0, 2), jobsById));
    Queue root = buildQueue(new QueueConfig("root", 1, 1, -1), name, rootChildren, jobsById);
    return new Partition(
        name,
        false,
        getPartitionTotal(name),
        members.size(),
        5_000,
        openNodes,
        new Fleet() {
          @Override
          public List<Node> nodes() {
            return members.stream()
                .map(modelNode -> modelNode.node().withFree(getFree(modelNode)))
                .toList();
          }

          @Override
          public double nodeLifeMs(long atMs) {
            return Double.POSITIVE_INFINITY;
          }
        },
        root);
  }

  private Queue buildQueue(
      QueueConfig queueConfig, String partition, List<Queue> children, Map<String, Job> jobsById) {
    List<Job> leafJobs =
        jobsById.values().stream().filter(job -> job.queue().equals(queueConfig.path())).toList();
    Leaf leaf =
        new Leaf(
            queueConfig.path(),
            SETTINGS.getQueueSettings(queueConfig.path()),
            1,
            queueConfig.userLimitFactor(),
            new Leaf.StockOrder(false, false, false, List::of),
            leafJobs,
            leafJobs.stream()
                .filter(Job::wantsContainers)
                .map(Job::user)
                .collect(Collectors.toSet()),
            true,
            leafJobs.size());
    return new Queue(
        queueConfig.path(),
        getPartitionTotal(partition).times(queueConfig.guarantee()),
        getPartitionTotal(partition).times(queueConfig.maximum()),
        getUsed(queueConfig.path(), partition),
        MINIMUM_ALLOCATION.none(),
        0,
        true,
        children,
        children.isEmpty() ? leaf : null,
        0);
  }
}
