package org.yarndeadline.model;

/** The resource that a job's containers use most intensively. */
public enum DominantResource {
  CPU,
  MEMORY,
  NEITHER
}
