package org.yarndeadline.model;

/**
 * The resources that are measured to be exhausted on a node, regardless of YARN's resource
 * accounting.
 *
 * @param cpu whether there is no idle core for one more container
 * @param memory whether its physical memory is nearly all in use
 */
public record NodePressure(boolean cpu, boolean memory) {
  public static final NodePressure NONE = new NodePressure(false, false);

  /** Returns whether the node is under pressure on {@code dominantResource}. */
  public boolean hurts(DominantResource dominantResource) {
    return dominantResource == DominantResource.CPU
        ? cpu
        : dominantResource == DominantResource.MEMORY && memory;
  }
}
