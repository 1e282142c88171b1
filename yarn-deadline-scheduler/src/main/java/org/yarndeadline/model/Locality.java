package org.yarndeadline.model;

/** How near a task runs to its data, nearest first. */
public enum Locality {
  NODE,
  RACK,
  ANY
}
