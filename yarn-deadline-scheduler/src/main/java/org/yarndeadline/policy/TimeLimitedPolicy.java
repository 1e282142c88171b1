package org.yarndeadline.policy;

import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.model.Leaf;
import org.yarndeadline.preschedule.order.Claim;
import org.yarndeadline.preschedule.order.Contest;
import org.yarndeadline.preschedule.order.Policies;
import org.yarndeadline.preschedule.order.Policy;

/**
 * Constructs and calls a custom policy with a timeout. After a timeout, every method throws
 * immediately until the call has returned and the suspension has expired. Not thread-safe.
 */
final class TimeLimitedPolicy implements Policy {
  /** A policy that always times out then blocks rounds for less than a tenth of the time. */
  private static final long SUSPENSION_MS = 60_000;

  private final String className;
  private final LongSupplier clockMs;
  private final PolicyExecutor executor;
  private @Nullable TimeoutException lastTimeout;
  private long suspendedUntilMs = Long.MIN_VALUE;

  /** Accessed only by the calls that {@code executor} runs. */
  private @Nullable Policy delegate;

  TimeLimitedPolicy(String className, LongSupplier clockMs) {
    this.className = className;
    this.clockMs = clockMs;
    executor = new PolicyExecutor(className);
  }

  @Override
  public List<Claim> order(Contest contest) {
    return callDelegate(policy -> policy.order(contest));
  }

  @Override
  public boolean priorityIsStrict(Leaf leaf) {
    return callDelegate(policy -> policy.priorityIsStrict(leaf));
  }

  @Override
  public boolean protectsDeadlines() {
    return callDelegate(Policy::protectsDeadlines);
  }

  private <T> T callDelegate(Function<Policy, T> method) {
    if (!executor.isBlocked() && clockMs.getAsLong() >= suspendedUntilMs) {
      try {
        return executor.runCall(() -> method.apply(getOrCreateDelegate()));
      } catch (TimeoutException timeout) {
        lastTimeout = timeout;
        suspendedUntilMs = clockMs.getAsLong() + SUSPENSION_MS;
      }
    }
    throw new IllegalStateException(
        "The policy " + className + " is suspended after a timeout.", lastTimeout);
  }

  private Policy getOrCreateDelegate() {
    if (delegate == null) {
      delegate = Policies.getPolicy(className);
    }
    return delegate;
  }
}
