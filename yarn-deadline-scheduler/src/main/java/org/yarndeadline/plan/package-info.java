/**
 * One plan over time. {@link org.yarndeadline.plan.Schedule#compute} is a function from work and
 * limits to each job's resources; ordering, backfill, preemption and forecasts are derived from its
 * result. Amounts are in units of {@link org.yarndeadline.model.Resources#weightMb}, and times are
 * relative to the time of planning.
 */
@NullMarked
package org.yarndeadline.plan;

import org.jspecify.annotations.NullMarked;
