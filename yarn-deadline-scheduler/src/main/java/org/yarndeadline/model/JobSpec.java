package org.yarndeadline.model;

import java.util.Optional;
import java.util.OptionalLong;

/**
 * The attributes of a job that are known at submission.
 *
 * @param sequence increases with each submission
 * @param profile the name of the recurring job that this is a run of; empty if there is none
 * @param runtimeMs the user's estimate of its runtime on an empty cluster
 * @param gang the minimum number of containers that it needs to start work
 * @param stage empty unless it is part of a pipeline
 * @param rule the name of the rule that applies, in lower case; empty if there is none
 * @param formerProfile its {@code profile} in history files up to version 4
 */
public record JobSpec(
    String id,
    long sequence,
    String user,
    Framework framework,
    String profile,
    OptionalLong runtimeMs,
    int gang,
    Kind kind,
    Optional<PipelineStage> stage,
    String rule,
    String formerProfile) {

  /** An application's lifecycle, declared, or inferred from its type and name. */
  public enum Kind {
    /** It runs to completion, and retries the tasks of a lost container. */
    BATCH,
    /** Like a batch job, but it keeps running between units of work. */
    SESSION,
    /** It restarts when it loses a container, as Flink and gangs do. */
    FRAGILE,
    /** It runs until it is stopped. */
    SERVICE
  }

  public boolean service() {
    return kind == Kind.SERVICE;
  }

  public boolean survivesPreemption() {
    return kind == Kind.BATCH || kind == Kind.SESSION;
  }
}
