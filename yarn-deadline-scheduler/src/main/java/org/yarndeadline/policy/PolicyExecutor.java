package org.yarndeadline.policy;

import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.apache.hadoop.thirdparty.com.google.common.util.concurrent.Uninterruptibles;
import org.jspecify.annotations.Nullable;

/** Runs the calls into one custom policy class on at most one thread, each with a timeout. */
final class PolicyExecutor {
  /** The longest interval between plans; also longer than a usual garbage collection pause. */
  private static final Duration CALL_TIMEOUT = Duration.ofSeconds(5);

  /** Longer than the interval between plans, so that only an unused policy's thread exits. */
  private static final Duration IDLE_TIMEOUT = Duration.ofSeconds(30);

  private final String className;
  private final ThreadPoolExecutor executor;
  private volatile @Nullable Thread runningThread;

  PolicyExecutor(String className) {
    this.className = className;
    executor =
        new ThreadPoolExecutor(
            1,
            1,
            IDLE_TIMEOUT.toMillis(),
            TimeUnit.MILLISECONDS,
            new LinkedBlockingQueue<>(),
            task -> {
              Thread thread = new Thread(task, "DeadlineScheduler policy " + className);
              thread.setDaemon(true);
              return thread;
            });
    executor.allowCoreThreadTimeOut(true);
  }

  /** Returns whether a call that timed out is still running. */
  boolean isBlocked() {
    return runningThread != null;
  }

  /**
   * Returns the result of {@code call}. Rethrows its runtime exceptions, and wraps any other in an
   * {@link IllegalStateException}.
   *
   * @throws TimeoutException with the stack trace of {@code call}, which is then interrupted
   */
  <T> T runCall(Supplier<T> call) throws TimeoutException {
    Future<T> result =
        executor.submit(() -> {
          runningThread = Thread.currentThread();
          try {
            return call.get();
          } finally {
            runningThread = null;
          }
        });
    try {
      return Uninterruptibles.getUninterruptibly(
          result, CALL_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
    } catch (ExecutionException exception) {
      if (exception.getCause() instanceof RuntimeException cause) {
        throw cause;
      }
      throw new IllegalStateException("The policy " + className + " failed.", exception);
    } catch (TimeoutException exception) {
      TimeoutException timeout =
          new TimeoutException(
              "The policy %s did not return within %d s."
                  .formatted(className, CALL_TIMEOUT.toSeconds()));
      Thread blockedThread = runningThread;
      if (blockedThread != null) {
        timeout.setStackTrace(blockedThread.getStackTrace());
      }
      result.cancel(/* mayInterruptIfRunning= */ true);
      throw timeout;
    }
  }

  /** Lets the thread exit as soon as its current call returns. */
  void shutDown() {
    executor.shutdown();
  }
}
