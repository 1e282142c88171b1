package org.yarndeadline.faults;

import java.util.List;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerNode;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.DeadlineScheduler;
import org.yarndeadline.testing.TestCluster;

/**
 * A scheduler for a {@link TestCluster}, which injects faults on any thread into the calls that one
 * class makes into YARN.
 */
public final class InlineFaultScheduler extends DeadlineScheduler {
  static final String SETTING =
      "yarn.resourcemanager.scheduler.class=" + InlineFaultScheduler.class.getName();

  private record Injection(String callerClass, Runnable action) {}

  private volatile @Nullable Injection injection;

  static InlineFaultScheduler of(TestCluster cluster) {
    return (InlineFaultScheduler) cluster.getScheduler();
  }

  /**
   * Runs {@code action} whenever {@code callerClass} directly reads YARN state.
   *
   * @param callerClass a class name, relative to the project's root package
   */
  void enableInjection(String callerClass, Runnable action) {
    injection = new Injection("org.yarndeadline." + callerClass, action);
  }

  void injectException(String callerClass) {
    enableInjection(
        callerClass,
        () -> {
          throw new IllegalStateException("a fault in " + callerClass);
        });
  }

  void disableInjection() {
    injection = null;
  }

  @Override
  public Resource getClusterResource() {
    onRead();
    return super.getClusterResource();
  }

  @Override
  public FiCaSchedulerNode getNode(NodeId id) {
    onRead();
    return super.getNode(id);
  }

  @Override
  public CSQueue getQueue(String name) {
    onRead();
    return super.getQueue(name);
  }

  private void onRead() {
    Injection activeInjection = injection;
    if (activeInjection != null) {
      List<String> callers =
          StackWalker.getInstance()
              .walk(frames ->
                  frames
                      .map(StackWalker.StackFrame::getClassName)
                      .dropWhile(getClass().getName()::equals)
                      .limit(1)
                      .toList());
      if (callers.contains(activeInjection.callerClass())) {
        activeInjection.action().run();
      }
    }
  }
}
