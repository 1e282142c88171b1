package org.yarndeadline.forecast;

import org.yarndeadline.estimate.Estimate;

/**
 * The predictors of the error of a planned finish time. Each has a value from 0 to about 1, and a
 * weight for each of three quantiles of log(actual / planned time). A deadline changes a job's rank
 * and nothing else, so it has no effect on any value while the cluster has capacity to spare.
 */
enum Feature {
  INTERCEPT("ALWAYS"),
  /** The spread of the estimate. */
  SPREAD("SPREAD"),
  /** The job has not requested a task yet, so its size is unknown. */
  NO_REQUESTS_YET("UNSEEN"),
  WAITING("WAITING"),
  OWN_TASKS_MEASURED("OWN_TASKS_MEASURED"),
  /**
   * A large job has stragglers and long reduce tasks, and smaller jobs that arrive later precede
   * it.
   */
  SIZE("SIZE"),
  /** Size has more weight if the estimate is based only on a prior. */
  SIZE_WITH_PRIOR("SIZE_ON_A_PRIOR"),
  /** The first tasks of a large job to finish are its shortest. */
  SIZE_WITH_MEASURED_TASKS("SIZE_ON_OWN_TASKS"),
  /** The fraction of the planned time that is a wait for tasks to end. */
  QUEUEING_BEHIND_TASKS("QUEUEING"),
  /** The fraction that is a wait for executors to end. */
  QUEUEING_BEHIND_EXECUTORS("QUEUEING_BEHIND_EXECUTORS"),
  /**
   * That fraction times the spread of those jobs' estimates: the wait may be far shorter or longer.
   */
  UNKNOWN_WAIT("UNKNOWN_WAIT"),
  /**
   * The load of {@link Contention}, except while it waits for executors, which no rank shortens.
   * The remaining features are multiplied by it.
   */
  LOAD("LOAD"),
  /**
   * The deadline is tight for an assumed size, so the job is probably smaller, and will be
   * prioritized.
   */
  TIGHT_DEADLINE_ASSUMED("TIGHT_ON_A_GUESS"),
  /** The deadline is tight for a measured size. */
  TIGHT_DEADLINE_MEASURED("TIGHT_ON_EVIDENCE"),
  /** How far the planned finish is after the deadline, for an assumed size. */
  OVERRUN_ASSUMED("OVERRUN_ASSUMED"),
  /** The same for a measured size. */
  OVERRUN_MEASURED("OVERRUN_MEASURED"),
  /** How far it is before the deadline. Other jobs will use that slack. */
  SLACK("SLACK");

  /** The natural logarithm of the task count at which {@link #SIZE} is 1, which is 400. */
  private static final double LOG_REFERENCE_TASK_COUNT = 6;

  /**
   * Reached at about 8,000 tasks, so that a very large job cannot widen the range without bound.
   */
  private static final double MAX_SIZE = 1.5;

  /** Slack and overrun count up to a factor of about seven. */
  private static final double MAX_LOG_SLACK = 2;

  /** The key of its weights in the history file and in the initial weights. */
  final String storedName;

  Feature(String storedName) {
    this.storedName = storedName;
  }

  /** Returns the value of each feature, indexed by ordinal. */
  static double[] computeValues(ForecastInput input) {
    Estimate.Basis basis = input.basis();
    boolean sizeUnknown = input.taskCount() == 0;
    boolean assumed =
        basis == Estimate.Basis.PRIOR || (sizeUnknown && basis == Estimate.Basis.HISTORY);
    double size = Math.min(MAX_SIZE, Math.log1p(input.taskCount()) / LOG_REFERENCE_TASK_COUNT);
    double queueing = Math.max(0, 1 - input.standaloneMs() / Math.max(1, input.plannedMs()));
    Contention contention = input.contention();
    double logSlack =
        QuantileRegression.computeLogRatio(Math.max(0, input.allowedMs()), input.plannedMs());
    double load = contention.load() * (1 - queueing * contention.executorShare());
    double deadlineWeight = Double.isFinite(input.allowedMs()) ? load : 0;
    double tightness = deadlineWeight * Math.max(0, Math.min(1, 1 - logSlack));
    double overrun = deadlineWeight * Math.max(0, Math.min(MAX_LOG_SLACK, -logSlack));
    return new double[] {
      1,
      input.spread(),
      sizeUnknown ? 1 : 0,
      !sizeUnknown && input.waiting() ? 1 : 0,
      basis == Estimate.Basis.FINISHED_TASKS ? 1 : 0,
      size,
      basis == Estimate.Basis.PRIOR ? size : 0,
      basis == Estimate.Basis.FINISHED_TASKS ? size : 0,
      queueing * (1 - contention.executorShare()),
      queueing * contention.executorShare(),
      queueing * contention.executorShare() * contention.executorSpread(),
      load,
      assumed ? tightness : 0,
      assumed ? 0 : tightness,
      assumed ? overrun : 0,
      assumed ? 0 : overrun,
      deadlineWeight * Math.max(0, Math.min(1, logSlack / MAX_LOG_SLACK))
    };
  }
}
