package org.yarndeadline.yarn.index;

import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator;
import org.apache.hadoop.yarn.util.resource.ResourceCalculator;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;
import org.yarndeadline.model.Resources;

/** Converts YARN's resources to just the types that the configured calculator counts. */
public final class ResourceTypes {
  private final int typeCount;

  ResourceTypes(ResourceCalculator calculator) {
    typeCount =
        calculator instanceof DefaultResourceCalculator
            ? 1
            : ResourceUtils.getNumberOfCountableResourceTypes();
  }

  Resources fromYarn(Resource resource) {
    long memoryMb = Math.max(0, resource.getMemorySize());
    if (typeCount == 1) {
      return Resources.of(memoryMb);
    }
    long[] otherAmounts = new long[typeCount - 1];
    for (int type = 1; type < typeCount && type < resource.getResources().length; type++) {
      otherAmounts[type - 1] = Math.max(0, resource.getResourceInformation(type).getValue());
    }
    return Resources.of(memoryMb, otherAmounts);
  }

  /**
   * Returns zero resources if any type is negative: an overcommitted node accepts no container,
   * even one that does not request that type.
   */
  Resources toAvailableResources(Resource unallocated) {
    for (int type = 1; type < typeCount && type < unallocated.getResources().length; type++) {
      if (unallocated.getResourceInformation(type).getValue() < 0) {
        return fromYarn(unallocated).none();
      }
    }
    return fromYarn(unallocated);
  }

  public static Resource toYarn(Resources resources) {
    Resource resource = Resource.newInstance(resources.memoryMb(), 0);
    for (int type = 1; type < resources.types(); type++) {
      resource.setResourceValue(type, resources.amountOf(type));
    }
    return resource;
  }
}
