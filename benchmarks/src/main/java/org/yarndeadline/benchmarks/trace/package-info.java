/** Readers of workload and queue files, and the built-in generator. */
@NullMarked
package org.yarndeadline.benchmarks.trace;

import org.jspecify.annotations.NullMarked;
