package org.yarndeadline.yarn.compat;

/**
 * A call to CapacityScheduler's implementation, which the receiver invokes at the appropriate
 * point.
 */
public interface DelegateCall<E extends Exception> {
  void run() throws E;
}
