package org.yarndeadline.yarn.compat;

import java.lang.reflect.Constructor;
import java.util.Objects;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.jspecify.annotations.Nullable;

/**
 * Enables and disables CapacityScheduler's allocator without changing its settings. While it is
 * disabled, its asynchronous threads are parked. If it is configured to allocate on heartbeats, it
 * is given an asynchronous configuration whose threads are never started.
 */
public final class CapacityAllocatorSwitch {
  private static final String ASYNC_CONF_FIELD = "asyncSchedulingConf";

  private final CapacityScheduler scheduler;
  private @Nullable Object enabledConf;
  private @Nullable Object disabledConf;
  private volatile boolean enabled;

  public CapacityAllocatorSwitch(CapacityScheduler scheduler) {
    this.scheduler = scheduler;
  }

  /**
   * Call after CapacityScheduler is initialized. Throws, aborting startup, on an incompatible
   * Hadoop build.
   */
  public void initialize() {
    try {
      Object originalConf =
          FieldUtils.readField(scheduler, ASYNC_CONF_FIELD, /* forceAccess= */ true);
      if (originalConf == null) {
        throw HadoopVersion.createUnsupportedException(
            "CapacityScheduler's allocator cannot be switched off");
      }
      enabledConf = originalConf;
      disabledConf =
          scheduler.getNumAsyncSchedulerThreads() > 0
              ? originalConf
              : createAsyncConf(originalConf);
    } catch (ReflectiveOperationException | IllegalArgumentException exception) {
      throw HadoopVersion.createUnsupportedException(
          "CapacityScheduler's allocator cannot be switched off");
    }
  }

  private Object createAsyncConf(Object originalConf) throws ReflectiveOperationException {
    var conf = new CapacitySchedulerConfiguration(new Configuration(false), false);
    conf.setBoolean(CapacitySchedulerConfiguration.SCHEDULE_ASYNCHRONOUSLY_ENABLE, true);
    Constructor<?> constructor =
        originalConf
            .getClass()
            .getDeclaredConstructor(CapacitySchedulerConfiguration.class, CapacityScheduler.class);
    constructor.setAccessible(true);
    return constructor.newInstance(conf, scheduler);
  }

  public boolean isEnabled() {
    return enabled;
  }

  /** Requires the write lock, and a scheduler that has started its threads. */
  public synchronized void setEnabled(boolean enable) {
    try {
      FieldUtils.writeField(
          scheduler,
          ASYNC_CONF_FIELD,
          enable ? enabledConf : disabledConf,
          /* forceAccess= */ true);
    } catch (IllegalAccessException exception) {
      throw new IllegalStateException(exception);
    }
    if (enabled && !enable) {
      // Rounds neither fulfill CapacityScheduler's reserved containers nor allocate on their nodes.
      scheduler.getAllNodes().stream()
          .map(FiCaSchedulerNode::getReservedContainer)
          .filter(Objects::nonNull)
          .forEach(scheduler::killReservedContainer);
    }
    enabled = enable;
    notifyAll();
  }

  /**
   * Blocks a CapacityScheduler thread while the allocator is disabled. Returns whether it is
   * enabled.
   */
  public boolean awaitEnabled() {
    if (!enabled
        && Thread.currentThread().getClass().getEnclosingClass() == CapacityScheduler.class) {
      synchronized (this) {
        try {
          while (!enabled) {
            wait();
          }
        } catch (InterruptedException interrupted) {
          Thread.currentThread().interrupt();
        }
      }
    }
    return enabled;
  }
}
