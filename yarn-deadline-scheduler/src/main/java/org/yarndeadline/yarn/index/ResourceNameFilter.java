package org.yarndeadline.yarn.index;

import org.apache.hadoop.yarn.api.records.ResourceRequest;

/**
 * A Bloom filter of the resource names that one job has ever requested. On a large cluster most
 * nodes with free capacity have none of a job's data; the filter shows that from a few cache lines,
 * whereas YARN's request map costs one per node. A job's writes are sequential, and a round that
 * misses the latest one loses only locality.
 */
final class ResourceNameFilter {
  /** Gives a false positive rate of 1 in 12 for a job of 100 tasks, whose search is the longest. */
  private static final int BITS_LOG2 = 12;

  /** The golden ratio multiplier, which disperses names that differ only in their last digits. */
  private static final int HASH_MULTIPLIER = 0x9e3779b9;

  private final long[] words = new long[(1 << BITS_LOG2) / Long.SIZE];

  private volatile boolean hostOrRackSeen;

  /** Returns whether the job has ever requested a host or a rack. */
  boolean hasHostOrRack() {
    return hostOrRackSeen;
  }

  void add(String resourceName) {
    if (!hostOrRackSeen && !ResourceRequest.ANY.equals(resourceName)) {
      hostOrRackSeen = true;
    }
    int bit = getBitIndex(resourceName.hashCode());
    words[bit / Long.SIZE] |= 1L << (bit % Long.SIZE);
  }

  boolean mayContain(int nameHash) {
    int bit = getBitIndex(nameHash);
    return (words[bit / Long.SIZE] & 1L << (bit % Long.SIZE)) != 0;
  }

  private static int getBitIndex(int nameHash) {
    return (nameHash * HASH_MULTIPLIER) >>> (Integer.SIZE - BITS_LOG2);
  }
}
