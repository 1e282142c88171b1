package org.yarndeadline.testkit.rm;

import java.lang.reflect.Constructor;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Queue;
import java.util.Timer;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairSchedulerConfiguration;

/**
 * FairScheduler's preemption, on the scheduler's clock. Hadoop implements it in a non-public thread
 * class, so this class instantiates the thread without starting it, and calls its methods by
 * reflection.
 */
final class FairPreemption implements HadoopPreemption {
  private static final String THREAD_CLASS_NAME =
      FairScheduler.class.getPackageName() + ".FSPreemptionThread";

  private record ScheduledKill(long killAtMillis, Runnable task) {}

  private final FairScheduler scheduler;
  private final Object thread;
  private final Object starvedApps;
  private final Queue<ScheduledKill> kills = new ArrayDeque<>();

  FairPreemption(FairScheduler scheduler) {
    this.scheduler = scheduler;
    try {
      thread = createInstance(THREAD_CLASS_NAME, scheduler);
      ((Timer) readField(thread, "preemptionTimer")).cancel();
      starvedApps = MethodUtils.invokeMethod(scheduler.getContext(), true, "getStarvedApps");
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Cannot access FairScheduler's FSPreemptionThread by reflection", e);
    }
  }

  @Override
  public double getIntervalSeconds() {
    return FairSchedulerConfiguration.DEFAULT_UPDATE_INTERVAL_MS / 1000.0;
  }

  @Override
  public void run() {
    long nowMillis = scheduler.getClock().getTime();
    try {
      while (!((Collection<?>) readField(starvedApps, "appsToProcess")).isEmpty()) {
        Object app = MethodUtils.invokeMethod(starvedApps, true, "take");
        Object victims = MethodUtils.invokeMethod(thread, true, "identifyContainersToPreempt", app);
        var task =
            (Runnable)
                createInstance(THREAD_CLASS_NAME + "$PreemptContainersTask", thread, victims);
        kills.add(
            new ScheduledKill(nowMillis + (long) readField(thread, "warnTimeBeforeKill"), task));
        MethodUtils.invokeMethod(
            app, true, "preemptionTriggered", readField(thread, "delayBeforeNextStarvationCheck"));
      }
      // The real thread clears this field before it blocks again. Until then the application cannot
      // be re-enqueued.
      FieldUtils.writeField(starvedApps, "appBeingProcessed", null, true);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Cannot access FairScheduler's FSPreemptionThread by reflection", e);
    }
    while (!kills.isEmpty() && kills.element().killAtMillis() <= nowMillis) {
      kills.remove().task().run();
    }
  }

  private static Object createInstance(String className, Object... arguments)
      throws ReflectiveOperationException {
    Constructor<?> constructor = Class.forName(className).getDeclaredConstructors()[0];
    constructor.setAccessible(true);
    return constructor.newInstance(arguments);
  }

  private static Object readField(Object target, String fieldName) throws IllegalAccessException {
    return FieldUtils.readField(target, fieldName, true);
  }
}
