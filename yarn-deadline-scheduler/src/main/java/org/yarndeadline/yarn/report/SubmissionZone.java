package org.yarndeadline.yarn.report;

import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppEvent;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;
import org.jspecify.annotations.Nullable;

/**
 * The time zone in which a job's local-time deadline was parsed, stored in its scheduling
 * properties so that a ResourceManager in another zone gets the same instant. Version 1 is {@code
 * v1:} followed by the zone id.
 */
public final class SubmissionZone {
  static final String KEY = "yarn.scheduler.deadline.submitted-in";

  private static final String VERSION_1 = "v1:";

  private SubmissionZone() {}

  /** Returns empty if no zone is stored, or if it cannot be parsed. */
  public static Optional<ZoneId> readFrom(RMApp app) {
    try {
      return Optional.ofNullable(app.getApplicationSubmissionContext())
          .map(submissionContext -> SchedulingProperties.getProperties(submissionContext).get(KEY))
          .filter(text -> text.startsWith(VERSION_1))
          .map(text -> ZoneId.of(text.substring(VERSION_1.length())));
    } catch (DateTimeException unknownZone) {
      return Optional.empty();
    }
  }

  /** Must be called before the scheduler accepts the application. */
  public static void writeTo(RMApp app, ZoneId zone) {
    SchedulingProperties.putProperty(
        app.getApplicationSubmissionContext(), KEY, VERSION_1 + zone.getId());
  }

  /**
   * YARN stores an application before the scheduler receives it, so one with a zone or a run start
   * time is stored again on acceptance. This runs on the thread that also stores the final state,
   * so it cannot overwrite that state.
   */
  static void registerAcceptanceListener(RMContext context, Consumer<Runnable> exceptionGuard) {
    EventHandler<RMAppEvent> listener =
        event -> {
          if (event.getType() == RMAppEventType.APP_ACCEPTED) {
            exceptionGuard.accept(
                () -> saveApplication(context.getRMApps().get(event.getApplicationId()), context));
          }
        };
    context.getDispatcher().register(RMAppEventType.class, listener);
  }

  private static void saveApplication(@Nullable RMApp app, RMContext context) {
    if (app != null
        && app.getState() == RMAppState.ACCEPTED
        && (readFrom(app).isPresent() || StoredInstant.RUN_STARTED.readFrom(app).isPresent())) {
      context
          .getStateStore()
          .updateApplicationState(DeadlineStore.createStateData(app), /* notifyApp= */ false);
    }
  }
}
