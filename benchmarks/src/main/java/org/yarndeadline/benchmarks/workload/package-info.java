/**
 * Clusters, queues and jobs: read from a trace, and randomly generated where the trace has no
 * value.
 */
@NullMarked
package org.yarndeadline.benchmarks.workload;

import org.jspecify.annotations.NullMarked;
