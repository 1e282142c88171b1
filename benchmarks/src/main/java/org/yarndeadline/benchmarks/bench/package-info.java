/**
 * Performance benchmarks: scheduling overhead, compared with CapacityScheduler and FairScheduler.
 */
@NullMarked
package org.yarndeadline.benchmarks.bench;

import org.jspecify.annotations.NullMarked;
