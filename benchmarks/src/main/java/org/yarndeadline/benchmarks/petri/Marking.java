package org.yarndeadline.benchmarks.petri;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * The tokens in a {@link PetriNet}'s places. One job may be tagged, to track its response time.
 *
 * @param waiting job counts by priority, including the tagged job
 * @param running job counts by priority, including the tagged job
 * @param taggedPriority the tagged job's priority; -1 if no job is tagged
 * @param taggedPosition the tagged job's 1-based queue position; 0 while it runs
 */
record Marking(
    List<Integer> waiting,
    List<Integer> running,
    int failed,
    int taggedPriority,
    int taggedPosition) {
  static Marking empty(int priorities) {
    List<Integer> zeros = Collections.nCopies(priorities, 0);
    return new Marking(zeros, zeros, 0, -1, 0);
  }

  int countJobs() {
    return sum(waiting) + sum(running);
  }

  int countJobsWithPriority(int priority) {
    return waiting.get(priority) + running.get(priority);
  }

  int countFreeResources(int resources) {
    return resources - failed - sum(running);
  }

  boolean isTaggedJobRunning(int priority) {
    return taggedPriority == priority && taggedPosition == 0;
  }

  int countUntaggedRunning(int priority) {
    return running.get(priority) - (isTaggedJobRunning(priority) ? 1 : 0);
  }

  Marking withArrival(int priority) {
    return new Marking(
        addToCount(waiting, priority, 1), running, failed, taggedPriority, taggedPosition);
  }

  Marking withTaggedArrival(int priority) {
    return new Marking(
        addToCount(waiting, priority, 1), running, failed, priority, waiting.get(priority) + 1);
  }

  Marking withCompletion(int priority) {
    return new Marking(
        waiting, addToCount(running, priority, -1), failed, taggedPriority, taggedPosition);
  }

  /** Returns the marking after the failure of a resource that runs an untagged job. */
  Marking withUntaggedFailure(int priority) {
    return requeueJob(
        priority,
        taggedPriority == priority && taggedPosition > 0 ? taggedPosition + 1 : taggedPosition);
  }

  Marking withTaggedFailure() {
    return requeueJob(taggedPriority, 1);
  }

  Marking withMoreFailed(int count) {
    return new Marking(waiting, running, failed + count, taggedPriority, taggedPosition);
  }

  /** Returns the marking after all immediate transitions have fired. */
  Marking dispatchJobs(int resources) {
    for (int priority = 0;
        priority < waiting.size() && countFreeResources(resources) > 0;
        priority++) {
      if (waiting.get(priority) > 0) {
        return new Marking(
                addToCount(waiting, priority, -1),
                addToCount(running, priority, 1),
                failed,
                taggedPriority,
                taggedPriority == priority && taggedPosition > 0
                    ? taggedPosition - 1
                    : taggedPosition)
            .dispatchJobs(resources);
      }
    }
    return this;
  }

  /** The lists' own hash codes collide for most small counts. */
  @Override
  public int hashCode() {
    int hash = failed * 8_191 + taggedPosition;
    for (int priority = 0; priority < waiting.size(); priority++) {
      hash = (hash * 524_287 + waiting.get(priority)) * 131_071 + running.get(priority);
    }
    return hash;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Marking that
        && failed == that.failed
        && taggedPriority == that.taggedPriority
        && taggedPosition == that.taggedPosition
        && waiting.equals(that.waiting)
        && running.equals(that.running);
  }

  private Marking requeueJob(int priority, int newPosition) {
    return new Marking(
        addToCount(waiting, priority, 1),
        addToCount(running, priority, -1),
        failed + 1,
        taggedPriority,
        newPosition);
  }

  private static List<Integer> addToCount(List<Integer> counts, int priority, int delta) {
    List<Integer> changed = new ArrayList<>(counts);
    changed.set(priority, counts.get(priority) + delta);
    return changed;
  }

  private static int sum(List<Integer> counts) {
    int sum = 0;
    for (int count : counts) {
      sum += count;
    }
    return sum;
  }
}
