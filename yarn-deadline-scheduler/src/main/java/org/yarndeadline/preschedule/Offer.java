package org.yarndeadline.preschedule;

import java.util.List;
import java.util.Map;
import org.yarndeadline.model.Demand;
import org.yarndeadline.model.Job;
import org.yarndeadline.preschedule.order.Claim;

/**
 * Tasks that level 2 may place.
 *
 * @param firm whether level 1 reserved resources for the tasks. If not, this is a standby offer,
 *     which uses resources that firm offers of the same size and {@code quotaId} decline
 * @param quotaId identifies a queue and priority, whose container count no placement cost may
 *     change
 * @param feasibleNodes for restricted groups and gangs, by group id: for each task, the index of a
 *     node on which level 1 found resources
 */
public record Offer(
    Job job,
    Claim claim,
    Demand demand,
    int taskCount,
    boolean firm,
    int quotaId,
    Map<Integer, List<Integer>> feasibleNodes) {}
