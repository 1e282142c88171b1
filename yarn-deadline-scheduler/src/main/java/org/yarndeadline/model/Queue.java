package org.yarndeadline.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A queue's state in one partition. Only queues that have or expect jobs are included.
 *
 * @param priority among its siblings; 0 unless the parent orders by priority
 * @param accessible whether its jobs may request this partition
 * @param usageRatio for a leaf, the sum of its users' dominant shares as CapacityScheduler has
 *     accumulated it, with its rounding errors
 */
public record Queue(
    String path,
    Resources guarantee,
    Resources maximum,
    Resources used,
    Resources pending,
    int priority,
    boolean accessible,
    List<Queue> children,
    @Nullable Leaf leaf,
    float usageRatio) {}
