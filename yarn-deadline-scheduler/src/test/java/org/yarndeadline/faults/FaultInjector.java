package org.yarndeadline.faults;

import java.time.Duration;
import java.util.List;

/** Steps the wall clock of a running scheduler, and injects faults into its rounds. */
final class FaultInjector {
  private static final String PROJECT_PACKAGE_PREFIX = "org.yarndeadline.";

  private record Injection(String classPrefix, Runnable action) {}

  private volatile long clockOffsetMs;
  private volatile Injection injection;

  long getWallClockMs() {
    return System.currentTimeMillis() + clockOffsetMs;
  }

  synchronized void stepClock(Duration step) {
    clockOffsetMs += step.toMillis();
  }

  /**
   * Runs {@code action} whenever a round reads YARN state with a matching class on the call stack.
   *
   * @param classPrefix a class name prefix, relative to the project's root package
   */
  void enableInjection(String classPrefix, Runnable action) {
    injection = new Injection(PROJECT_PACKAGE_PREFIX + classPrefix, action);
  }

  void disableInjection() {
    injection = null;
  }

  /**
   * Runs the injected action if the call stack matches. Reads by CapacityScheduler are exempt,
   * because an exception there would corrupt its resource accounting instead of testing this
   * scheduler's.
   */
  void onRead() {
    Injection activeInjection = injection;
    if (activeInjection == null
        || !Thread.currentThread().getName().equals("DeadlineScheduler rounds")) {
      return;
    }
    List<String> callers =
        StackWalker.getInstance()
            .walk(frames ->
                frames
                    .map(StackWalker.StackFrame::getClassName)
                    .dropWhile(name -> name.startsWith(FaultInjector.class.getPackageName()))
                    .toList());
    if (callers.stream()
            .noneMatch(name -> name.matches(".*\\.FallbackAllocator|org\\.apache\\..*Scheduler"))
        && callers.get(0).startsWith(PROJECT_PACKAGE_PREFIX)
        && callers.stream().anyMatch(name -> name.startsWith(activeInjection.classPrefix()))) {
      activeInjection.action().run();
    }
  }
}
