package org.yarndeadline.yarn.preemption;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.IteratorSelector;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.OrderingPolicy;
import org.yarndeadline.plan.LeafOrder;
import org.yarndeadline.preschedule.order.Claim;
import org.yarndeadline.yarn.compat.HadoopVersion;

/**
 * Wraps a leaf queue's ordering policy, so that Hadoop's preemption monitor selects containers from
 * the jobs that are last in the level 1 order.
 */
public final class VictimOrder implements OrderingPolicy<FiCaSchedulerApp> {
  private static final Method SET_ORDERING_POLICY = findSetter();

  private final OrderingPolicy<FiCaSchedulerApp> delegate;
  private volatile List<Claim> claims = List.of();

  private VictimOrder(OrderingPolicy<FiCaSchedulerApp> delegate) {
    this.delegate = delegate;
  }

  /**
   * Sets the victim order of {@code leaf}. A refresh replaces the queue's policy, which the next
   * call wraps again.
   */
  public static void applyOrder(AbstractLeafQueue leaf, LeafOrder order) {
    leaf.getWriteLock().lock();
    try {
      if (!(leaf.getOrderingPolicy() instanceof VictimOrder)) {
        SET_ORDERING_POLICY.invoke(leaf, new VictimOrder(leaf.getOrderingPolicy()));
      }
      ((VictimOrder) leaf.getOrderingPolicy()).claims = order.claims();
    } catch (ReflectiveOperationException cause) {
      throw new IllegalStateException(
          "cannot set the ordering policy of queue " + leaf.getQueuePath(), cause);
    } finally {
      leaf.getWriteLock().unlock();
    }
  }

  /** The setter is not public, and no setting applies to auto-created queues. */
  private static Method findSetter() {
    try {
      Method setter =
          AbstractLeafQueue.class.getDeclaredMethod("setOrderingPolicy", OrderingPolicy.class);
      setter.setAccessible(true);
      return setter;
    } catch (NoSuchMethodException exception) {
      throw HadoopVersion.createUnsupportedException("a queue's ordering policy cannot be set");
    }
  }

  /** A job's position is that of its last claim. A new job without a claim is preempted first. */
  @Override
  public Iterator<FiCaSchedulerApp> getPreemptionIterator() {
    Map<String, Integer> positions = new HashMap<>();
    int position = 0;
    for (Claim claim : claims) {
      positions.put(claim.job().id(), position++);
    }
    List<FiCaSchedulerApp> victims = new ArrayList<>();
    delegate.getPreemptionIterator().forEachRemaining(victims::add);
    victims.sort(
        Comparator.comparingInt(app -> -positions.getOrDefault(app.getId(), Integer.MAX_VALUE)));
    return victims.iterator();
  }

  @Override
  public Collection<FiCaSchedulerApp> getSchedulableEntities() {
    return delegate.getSchedulableEntities();
  }

  @Override
  public Iterator<FiCaSchedulerApp> getAssignmentIterator(IteratorSelector selector) {
    return delegate.getAssignmentIterator(selector);
  }

  @Override
  public void addSchedulableEntity(FiCaSchedulerApp app) {
    delegate.addSchedulableEntity(app);
  }

  @Override
  public boolean removeSchedulableEntity(FiCaSchedulerApp app) {
    return delegate.removeSchedulableEntity(app);
  }

  @Override
  public void addAllSchedulableEntities(Collection<FiCaSchedulerApp> apps) {
    delegate.addAllSchedulableEntities(apps);
  }

  @Override
  public int getNumSchedulableEntities() {
    return delegate.getNumSchedulableEntities();
  }

  @Override
  public void configure(Map<String, String> settings) {
    delegate.configure(settings);
  }

  @Override
  public void containerAllocated(FiCaSchedulerApp app, RMContainer container) {
    delegate.containerAllocated(app, container);
  }

  @Override
  public void containerReleased(FiCaSchedulerApp app, RMContainer container) {
    delegate.containerReleased(app, container);
  }

  @Override
  public void demandUpdated(FiCaSchedulerApp app) {
    delegate.demandUpdated(app);
  }

  @Override
  public String getInfo() {
    return delegate.getInfo();
  }

  @Override
  public String getConfigName() {
    return delegate.getConfigName();
  }
}
