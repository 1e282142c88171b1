package org.yarndeadline.model;

/**
 * Identifies a job within a pipeline. All three names are in lower case.
 *
 * @param run identifies the run within the pipeline; empty if unspecified
 * @param name identifies the stage within a run, and is the same in each run; empty if unspecified
 * @param finalStage whether the user has declared that no stage follows it
 */
public record PipelineStage(String pipeline, String run, String name, boolean finalStage) {}
