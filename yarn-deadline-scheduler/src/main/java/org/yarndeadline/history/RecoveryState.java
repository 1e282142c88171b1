package org.yarndeadline.history;

import java.util.List;
import java.util.Map;
import org.yarndeadline.deadline.RunStartRegistry;
import org.yarndeadline.pipeline.RunState;

/**
 * What the next ResourceManager needs, besides YARN's state store, to give every job and every run
 * exactly one outcome.
 *
 * @param recordingSinceMs jobs that ended before this wall-clock time ran under another scheduler
 * @param closedJobIds the jobs of closed runs that YARN still retains
 * @param runStartsMs the start times of the open runs, from which their deadlines count
 * @param propertiesByJobId this scheduler's scheduling properties, which YARN's state store drops
 *     when an application ends
 */
public record RecoveryState(
    long recordingSinceMs,
    List<RunState> openRuns,
    List<String> closedJobIds,
    Map<RunStartRegistry.Key, Long> runStartsMs,
    Map<String, Map<String, String>> propertiesByJobId) {

  public static final RecoveryState NONE =
      new RecoveryState(0, List.of(), List.of(), Map.of(), Map.of());
}
