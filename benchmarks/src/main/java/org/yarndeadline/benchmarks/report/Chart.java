package org.yarndeadline.benchmarks.report;

import java.util.List;
import java.util.Map;

/**
 * A line for each scheduler.
 *
 * @param categories the labels of the x axis, if the points' x is a position among them
 * @param lines each as points of x and y
 */
public record Chart(
    String yName, String xName, List<String> categories, Map<String, List<List<Number>>> lines) {}
