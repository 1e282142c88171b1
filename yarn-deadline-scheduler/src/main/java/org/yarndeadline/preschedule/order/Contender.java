package org.yarndeadline.preschedule.order;

import org.yarndeadline.estimate.Estimate;
import org.yarndeadline.model.Job;

/** A job to be ordered, with the estimate of its remaining work. */
public record Contender(Job job, Estimate estimate) {}
