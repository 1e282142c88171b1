package org.yarndeadline.place;

import java.util.HashMap;
import java.util.Map;
import org.yarndeadline.model.Snapshot;
import org.yarndeadline.preschedule.Offer;

/**
 * Tracks how long each job's tasks have been declining available resources. Each task placed on an
 * acceptable node deducts only its proportional share of that time, and the timer is reset only
 * when a round leaves no task waiting. An occasional good allocation therefore cannot leave
 * resources idle indefinitely.
 */
final class WaitTimers {
  private record Timer(long startedAtMs, long creditMs) {}

  private final Map<String, Map<Integer, Timer>> byJobAndPhase = new HashMap<>();

  long getWaitedMs(Offer offer, Snapshot snapshot) {
    Timer timer = getTimer(offer, snapshot.nowMs());
    long elapsedMs = snapshot.nowMs() - timer.startedAtMs();
    return elapsedMs >= snapshot.settings().maxWait().toMillis()
        ? elapsedMs
        : elapsedMs - timer.creditMs();
  }

  void updateTimer(Offer offer, int acceptableCount, long nowMs) {
    Timer timer = getTimer(offer, nowMs);
    long netWaitMs = nowMs - timer.startedAtMs() - timer.creditMs();
    byJobAndPhase
        .computeIfAbsent(offer.job().id(), id -> new HashMap<>())
        .put(
            offer.demand().phase(),
            new Timer(
                timer.startedAtMs(),
                timer.creditMs() + netWaitMs * acceptableCount / offer.taskCount()));
  }

  void stopTimer(Offer offer) {
    Map<Integer, Timer> timersByPhase = byJobAndPhase.get(offer.job().id());
    if (timersByPhase != null) {
      timersByPhase.remove(offer.demand().phase());
    }
  }

  void removeJob(String jobId) {
    byJobAndPhase.remove(jobId);
  }

  private Timer getTimer(Offer offer, long nowMs) {
    Timer timer =
        byJobAndPhase.getOrDefault(offer.job().id(), Map.of()).get(offer.demand().phase());
    return timer != null ? timer : new Timer(nowMs, 0);
  }
}
