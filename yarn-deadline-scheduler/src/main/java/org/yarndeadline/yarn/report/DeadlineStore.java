package org.yarndeadline.yarn.report;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.hadoop.thirdparty.com.google.common.util.concurrent.SettableFuture;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.RMStateStore;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.records.ApplicationStateData;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;

/** Writes a changed deadline to YARN's state store, so that the next ResourceManager has it. */
final class DeadlineStore {
  private DeadlineStore() {}

  /**
   * Persists {@code deadline}. On failure, the application is left unchanged.
   *
   * @throws IOException if the store failed, or was fenced by another ResourceManager
   */
  static void save(RMApp app, StoredDeadline deadline, RMStateStore store) throws IOException {
    ApplicationSubmissionContext context = app.getApplicationSubmissionContext();
    Map<String, String> previousProperties =
        new HashMap<>(SchedulingProperties.getProperties(context));
    deadline.writeTo(context);
    SettableFuture<Object> saveFuture = SettableFuture.create();
    try {
      store.updateApplicationStateSynchronously(
          createStateData(app), /* notifyApp= */ false, saveFuture);
      // The call is synchronous, so the future is already complete unless the store is fenced.
      saveFuture.get(0, TimeUnit.SECONDS);
    } catch (ExecutionException | TimeoutException | InterruptedException failure) {
      context.setApplicationSchedulingPropertiesMap(previousProperties);
      throw new IOException(
          "The state store did not save the change, so the deadline is unchanged.", failure);
    }
  }

  /** Creates the stored state of an application that has not completed. */
  static ApplicationStateData createStateData(RMApp app) {
    ApplicationStateData state =
        ApplicationStateData.newInstance(
            app.getSubmitTime(),
            app.getStartTime(),
            app.getApplicationSubmissionContext(),
            app.getUser(),
            app.getRealUser(),
            app.getCallerContext());
    state.setApplicationTimeouts(app.getApplicationTimeouts());
    state.setLaunchTime(app.getLaunchTime());
    return state;
  }
}
