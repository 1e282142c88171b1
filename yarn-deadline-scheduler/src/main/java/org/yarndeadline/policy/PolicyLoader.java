package org.yarndeadline.policy;

import java.util.Locale;
import java.util.concurrent.TimeoutException;
import java.util.function.LongSupplier;
import org.yarndeadline.preschedule.order.Policies;
import org.yarndeadline.preschedule.order.Policy;

/** Loads policies as {@link Policies} does, with a timeout on all code of a custom policy. */
public final class PolicyLoader {
  private PolicyLoader() {}

  /**
   * Returns the policy {@code name}. Each result for a custom policy has a thread of its own, so
   * the caller must reuse it.
   *
   * @param clockMs a monotonic clock, which times the suspension after a timeout
   */
  public static Policy loadPolicy(String name, LongSupplier clockMs) {
    return isBuiltIn(name) ? Policies.getPolicy(name) : new TimeLimitedPolicy(name, clockMs);
  }

  /**
   * Returns the result of {@link Policies#validateName}.
   *
   * @throws IllegalArgumentException also if a custom policy's constructor times out
   */
  public static String validateName(String name) {
    if (isBuiltIn(name.toLowerCase(Locale.ROOT))) {
      return Policies.validateName(name);
    }
    PolicyExecutor executor = new PolicyExecutor(name);
    try {
      return executor.runCall(() -> Policies.validateName(name));
    } catch (TimeoutException timeout) {
      throw new IllegalArgumentException(timeout.getMessage(), timeout);
    } finally {
      executor.shutDown();
    }
  }

  private static boolean isBuiltIn(String name) {
    return Policies.getNames().contains(name);
  }
}
