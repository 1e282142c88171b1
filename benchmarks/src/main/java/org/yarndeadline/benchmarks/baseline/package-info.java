/**
 * Classic scheduling algorithms, as policies that a queue can be configured with. They run inside
 * the scheduler and use its estimates, gang scheduling and placement; they determine only the job
 * order.
 */
@NullMarked
package org.yarndeadline.benchmarks.baseline;

import org.jspecify.annotations.NullMarked;
