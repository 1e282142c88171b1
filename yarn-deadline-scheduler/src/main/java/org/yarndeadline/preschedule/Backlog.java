package org.yarndeadline.preschedule;

import java.util.Map;
import java.util.Set;
import org.yarndeadline.model.Demand;
import org.yarndeadline.plan.Ranking;

/**
 * The demand for containers in this round.
 *
 * @param backedOffJobIds jobs that skip the round because the commit of their allocations was
 *     rejected
 * @param earmarkedMb by leaf path, the queue's usage before its own containers were preempted for
 *     one of its jobs; the queue is served first until it reaches that usage again
 * @param servedTaskCounts by demand, compared by identity: the number of tasks that earlier passes
 *     have handled
 */
public record Backlog(
    Ranking ranking,
    Set<String> backedOffJobIds,
    Map<String, Double> earmarkedMb,
    Map<Demand, Integer> servedTaskCounts) {}
