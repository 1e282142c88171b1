package org.yarndeadline.yarn.report;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.yarndeadline.model.BoundedMaps;

/** Logs and counts exceptions, because an uncaught one would stop the ResourceManager. */
public final class ExceptionGuard implements Consumer<Throwable> {
  private static final Logger LOG = LoggerFactory.getLogger(ExceptionGuard.class);

  /** Bounds memory to about 200 kB. An evicted signature is logged again as new. */
  private static final int MAX_SIGNATURES = 1_000;

  /** A chain of causes can be cyclic. */
  private static final int MAX_CAUSE_DEPTH = 8;

  /** One exception of a chain. Excludes the message, which often contains a job or node id. */
  private record Origin(String className, int stackTraceHash) {}

  private final RoundCounters counters;
  private final Map<List<Origin>, Long> countsBySignature = new LinkedHashMap<>();

  public ExceptionGuard(RoundCounters counters) {
    this.counters = counters;
  }

  /**
   * Counts {@code exception}. It can recur in every round, so it is logged only when the count of
   * exceptions with the same classes and stack traces is a power of two.
   */
  @Override
  public void accept(Throwable exception) {
    long totalCount = counters.exceptions.incrementAndGet();
    long count = countOccurrence(computeSignature(exception));
    if (Long.bitCount(count) == 1) {
      LOG.error(
          "Scheduling continues after an exception (count with this stack trace: {}, total: {})",
          count,
          totalCount,
          exception);
    }
  }

  private synchronized long countOccurrence(List<Origin> signature) {
    long count = countsBySignature.merge(signature, 1L, Long::sum);
    BoundedMaps.evictEldest(MAX_SIGNATURES, countsBySignature);
    return count;
  }

  private static List<Origin> computeSignature(Throwable exception) {
    List<Origin> signature = new ArrayList<>();
    for (Throwable cause = exception;
        cause != null && signature.size() < MAX_CAUSE_DEPTH;
        cause = cause.getCause()) {
      signature.add(new Origin(cause.getClass().getName(), Arrays.hashCode(cause.getStackTrace())));
    }
    return signature;
  }

  /**
   * Runs {@code action} and returns whether it completed normally. Errors are caught too: the stack
   * or memory that was exhausted is released with the action, and the ResourceManager would
   * otherwise exit.
   */
  public boolean runGuarded(Runnable action) {
    try {
      action.run();
      return true;
    } catch (RuntimeException | Error exception) {
      accept(exception);
      return false;
    }
  }

  /**
   * Runs {@code handler}, logging its exceptions. Invokes {@code delegate} if {@code handler} fails
   * before doing so. Rethrows exceptions from {@code delegate}, because CapacityScheduler's
   * resource accounting may be inconsistent.
   */
  public void runAroundDelegate(Runnable delegate, Consumer<Runnable> handler) {
    TrackedCall call = new TrackedCall(delegate);
    try {
      handler.accept(call);
    } catch (RuntimeException | Error exception) {
      if (call.started && !call.completed) {
        throw exception;
      }
      accept(exception);
      if (!call.started) {
        delegate.run();
      }
    }
  }

  private static final class TrackedCall implements Runnable {
    private final Runnable call;
    boolean started;
    boolean completed;

    TrackedCall(Runnable call) {
      this.call = call;
    }

    @Override
    public void run() {
      started = true;
      call.run();
      completed = true;
    }
  }
}
