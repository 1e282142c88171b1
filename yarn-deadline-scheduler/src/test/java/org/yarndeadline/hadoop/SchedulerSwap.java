package org.yarndeadline.hadoop;

import static net.bytebuddy.matcher.ElementMatchers.named;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.agent.ByteBuddyAgent;
import net.bytebuddy.asm.Advice;
import net.bytebuddy.dynamic.loading.ClassReloadingStrategy;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Hadoop's tests hard-code CapacityScheduler, so the ResourceManager is patched to create a {@link
 * HeartbeatScheduler} instead. The patch lasts for the lifetime of the JVM, which runs only these
 * suites.
 */
public final class SchedulerSwap implements AfterEachCallback, AfterAllCallback {
  private static final List<HeartbeatScheduler> CREATED_SCHEDULERS = new CopyOnWriteArrayList<>();

  static {
    // Loads yarn-default.xml first, so that the loopback addresses override it.
    new YarnConfiguration().clear();
    Configuration.addDefaultResource("org/yarndeadline/hadoop/loopback.xml");
    ByteBuddyAgent.install();
    new ByteBuddy()
        .redefine(ResourceManager.class)
        .visit(Advice.to(CreateSchedulerAdvice.class).on(named("createScheduler")))
        .make()
        .load(ResourceManager.class.getClassLoader(), ClassReloadingStrategy.fromInstalledAgent());
  }

  /** Inlined at the end of {@code ResourceManager.createScheduler}. */
  static final class CreateSchedulerAdvice {
    private CreateSchedulerAdvice() {}

    @Advice.OnMethodExit
    @SuppressWarnings("UnusedVariable")
    static void onExit(@Advice.Return(readOnly = false) ResourceScheduler scheduler) {
      scheduler = replaceScheduler(scheduler);
    }
  }

  public static ResourceScheduler replaceScheduler(ResourceScheduler original) {
    if (original.getClass() != CapacityScheduler.class) {
      return original;
    }
    HeartbeatScheduler replacement = new HeartbeatScheduler();
    replacement.setConf(((CapacityScheduler) original).getConf());
    CREATED_SCHEDULERS.add(replacement);
    return replacement;
  }

  /** Reports a test that never created this scheduler as skipped, not as passed. */
  @Override
  public void afterEach(ExtensionContext context) {
    List<HeartbeatScheduler> usedSchedulers = List.copyOf(CREATED_SCHEDULERS);
    CREATED_SCHEDULERS.clear();
    assumeFalse(usedSchedulers.isEmpty(), "It builds no ResourceManager with CapacityScheduler.");
    for (HeartbeatScheduler scheduler : usedSchedulers) {
      assertThat(scheduler.getCounters().getExceptionCount())
          .as("exceptions caught by the scheduler")
          .isZero();
    }
  }

  /**
   * Resets resource types. Hadoop runs each test class in its own JVM, so some classes do not reset
   * them.
   */
  @Override
  public void afterAll(ExtensionContext context) {
    ResourceUtils.resetResourceTypes(new YarnConfiguration());
  }
}
