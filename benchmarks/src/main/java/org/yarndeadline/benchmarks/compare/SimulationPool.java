package org.yarndeadline.benchmarks.compare;

import static java.util.Objects.requireNonNullElse;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.thirdparty.com.google.common.util.concurrent.Uninterruptibles;
import org.apache.hadoop.util.Time;
import org.jspecify.annotations.Nullable;

/**
 * Runs simulations in parallel. Hadoop stores its metrics in static fields, so one runs in this JVM
 * and each further one in a {@link WorkerProcess}. No other ResourceManager may be started in this
 * JVM while the pool is open.
 */
final class SimulationPool implements AutoCloseable {
  /** A worker's JVM takes about this long to start, so a shorter comparison starts none. */
  private static final long WORKER_DELAY_MS = 4_000;

  /** The heap of a simulation of a large site. */
  private static final long BYTES_PER_WORKER = 2L << 30;

  private record Entry(SimulationTask task, CompletableFuture<SimulationTask.Result> future) {}

  private final Consumer<String> progress;
  private final Deque<Entry> entries = new ArrayDeque<>();
  private final List<Thread> threads = new ArrayList<>();
  private final List<WorkerProcess> workers = new ArrayList<>();
  private boolean localRunnerBusy;
  private volatile boolean closed;

  /** Starts a pool of {@code parallelism} runners, which report long runs to {@code progress}. */
  SimulationPool(int parallelism, Consumer<String> progress) {
    this.progress = progress;
    threads.add(Thread.ofPlatform().daemon().unstarted(() -> runTasks(null)));
    while (threads.size() < parallelism) {
      var worker = new WorkerProcess(progress);
      workers.add(worker);
      threads.add(Thread.ofPlatform().daemon().unstarted(() -> runTasks(worker)));
    }
    threads.forEach(Thread::start);
  }

  /** Returns the number of cores, or fewer if the machine lacks the memory. */
  static int getDefaultParallelism() {
    long memoryBytes =
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
    return Math.clamp(
        memoryBytes / BYTES_PER_WORKER - 1, 1, Runtime.getRuntime().availableProcessors());
  }

  /** Waits for {@code future}, and throws the exception of its task unwrapped. */
  static <T> T await(CompletableFuture<T> future) {
    try {
      return future.join();
    } catch (CompletionException exception) {
      throw ExceptionUtils.<RuntimeException>rethrow(
          requireNonNullElse(exception.getCause(), exception));
    }
  }

  synchronized CompletableFuture<SimulationTask.Result> submit(SimulationTask task) {
    var entry = new Entry(task, new CompletableFuture<>());
    entries.add(entry);
    notifyAll();
    return entry.future();
  }

  /** Cancels the tasks that have not ended, and waits until none is running. */
  @Override
  public void close() {
    synchronized (this) {
      closed = true;
      entries.forEach(entry -> entry.future().cancel(false));
      notifyAll();
    }
    workers.forEach(WorkerProcess::close);
    threads.forEach(Uninterruptibles::joinUninterruptibly);
  }

  /** Runs tasks in {@code worker}, or in this JVM if it is null. */
  private void runTasks(@Nullable WorkerProcess worker) {
    long earliestStartMs = worker == null ? 0 : Time.monotonicNow() + WORKER_DELAY_MS;
    for (Entry entry = takeEntry(worker == null, earliestStartMs);
        entry != null;
        entry = takeEntry(worker == null, earliestStartMs)) {
      try {
        entry
            .future()
            .complete(
                worker == null
                    ? entry.task().run(progress, () -> closed)
                    : worker.run(entry.task()));
      } catch (IOException | RuntimeException | Error failure) {
        entry.future().completeExceptionally(failure);
      }
    }
  }

  /** Returns null once the pool is closed. The local runner is warm, so it has precedence. */
  private synchronized @Nullable Entry takeEntry(boolean isLocal, long earliestStartMs) {
    localRunnerBusy &= !isLocal;
    try {
      while (!closed) {
        long delayMs = isLocal ? 0 : Math.max(0, earliestStartMs - Time.monotonicNow());
        if (delayMs == 0 && !entries.isEmpty() && (isLocal || localRunnerBusy)) {
          localRunnerBusy |= isLocal;
          notifyAll();
          return entries.remove();
        }
        wait(delayMs);
      }
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
    }
    return null;
  }
}
