package org.yarndeadline.forecast;

import java.util.List;
import org.yarndeadline.model.ReservedCapacity;
import org.yarndeadline.plan.Schedule;

/**
 * One partition's schedule.
 *
 * @param plannedAtMs the wall-clock time that the schedule's times are relative to
 * @param reservedCapacity the free resources that the latest round withheld
 */
public record PlanForecast(
    String partition,
    long plannedAtMs,
    Schedule schedule,
    List<ReservedCapacity> reservedCapacity) {}
