package org.yarndeadline.forecast;

import java.util.List;
import java.util.Map;

/**
 * The learned state of one forecast error model.
 *
 * @param name that of a framework, or of the model for pipeline runs
 * @param jobCount the number of jobs that it was trained on
 * @param weights the low, median and high weights, by feature name
 */
public record ErrorModelState(String name, double jobCount, Map<String, List<Double>> weights) {}
