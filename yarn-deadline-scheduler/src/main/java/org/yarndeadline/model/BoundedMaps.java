package org.yarndeadline.model;

import java.util.Map;

/** Limits the size of a map that iterates from its eldest entry. */
public final class BoundedMaps {
  private BoundedMaps() {}

  public static void evictEldest(int maxSize, Map<?, ?> map) {
    while (map.size() > maxSize) {
      map.remove(map.keySet().iterator().next());
    }
  }
}
