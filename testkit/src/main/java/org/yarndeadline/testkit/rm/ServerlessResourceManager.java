package org.yarndeadline.testkit.rm;

import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.event.Dispatcher;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.nodelabels.NodeAttributesManager;
import org.apache.hadoop.yarn.server.resourcemanager.RMAppManager;
import org.apache.hadoop.yarn.server.resourcemanager.RMSecretManagerService;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.amlauncher.AMLauncherEvent;
import org.apache.hadoop.yarn.server.resourcemanager.amlauncher.AMLauncherEventType;
import org.apache.hadoop.yarn.server.resourcemanager.amlauncher.ApplicationMasterLauncher;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.NodeAttributesManagerImpl;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.NullRMStateStore;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.RMStateStore.RMState;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.RMStateStoreEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.AbstractYarnScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;
import org.apache.hadoop.yarn.util.Clock;

/**
 * Hadoop's ResourceManager with everything that needs a thread, a socket or a file replaced. It is
 * initialised but never started; only its scheduler is.
 */
final class ServerlessResourceManager extends ResourceManager {
  private final QueuedDispatcher dispatcher;
  private final Clock clock;
  private final Consumer<RMAppAttempt> onLaunch;

  ServerlessResourceManager(
      QueuedDispatcher dispatcher, Clock clock, Consumer<RMAppAttempt> onLaunch) {
    this.dispatcher = dispatcher;
    this.clock = clock;
    this.onLaunch = onLaunch;
  }

  AbstractYarnScheduler<?, ?> startScheduler(Configuration conf) {
    init(conf);
    var store =
        new NullRMStateStore() {
          @Override
          protected EventHandler<RMStateStoreEvent> getRMStateStoreEventHandler() {
            return this::handleStoreEvent;
          }
        };
    store.init(conf);
    setRMStateStore(store);
    var started = (AbstractYarnScheduler<?, ?>) scheduler;
    started.start();
    return started;
  }

  void submit(ApplicationSubmissionContext context, String user) throws YarnException {
    ((SubmittingAppManager) rmAppManager).submit(context, user);
  }

  void recoverApplications(RMState state) throws Exception {
    rmAppManager.recover(state);
  }

  @Override
  protected void serviceStop() throws Exception {
    if (activeServices != null) {
      activeServices.stop();
    }
    super.serviceStop();
  }

  @Override
  protected void doSecureLogin() {}

  @Override
  protected Dispatcher createDispatcher() {
    return dispatcher;
  }

  @Override
  protected EventHandler<SchedulerEvent> createSchedulerEventDispatcher() {
    return event -> scheduler.handle(event);
  }

  @Override
  protected ResourceScheduler createScheduler() {
    ResourceScheduler created = super.createScheduler();
    ((AbstractYarnScheduler<?, ?>) created).setClock(clock);
    return created;
  }

  @Override
  protected RMSecretManagerService createRMSecretManagerService() {
    return new NoOpSecretManagerService(getConfig(), rmContext);
  }

  @Override
  protected NodeAttributesManager createNodeAttributesManager() {
    var attributes =
        new NodeAttributesManagerImpl() {
          @Override
          protected void initNodeAttributeStore(Configuration conf) {}
        };
    attributes.setRMContext(rmContext);
    return attributes;
  }

  @Override
  protected RMNodeLabelsManager createNodeLabelManager() {
    var labels =
        new RMNodeLabelsManager() {
          @Override
          protected void initNodeLabelStore(Configuration conf) {}
        };
    labels.setRMContext(rmContext);
    return labels;
  }

  @Override
  protected ApplicationMasterLauncher createAMLauncher() {
    return new ApplicationMasterLauncher(rmContext) {
      @Override
      public synchronized void handle(AMLauncherEvent event) {
        if (event.getType() == AMLauncherEventType.LAUNCH) {
          onLaunch.accept(event.getAppAttempt());
        }
      }
    };
  }

  @Override
  protected RMAppManager createRMAppManager() {
    return new SubmittingAppManager(this);
  }

  /** Exposes Hadoop's protected {@code submitApplication}, which accepts a submit time. */
  private static final class SubmittingAppManager extends RMAppManager {
    private final Clock clock;

    SubmittingAppManager(ServerlessResourceManager rm) {
      super(
          rm.rmContext, rm.scheduler, rm.masterService, rm.applicationACLsManager, rm.getConfig());
      clock = rm.clock;
    }

    void submit(ApplicationSubmissionContext context, String user) throws YarnException {
      submitApplication(context, clock.getTime(), UserGroupInformation.createRemoteUser(user));
    }
  }
}
