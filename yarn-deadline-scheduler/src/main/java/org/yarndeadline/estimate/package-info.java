/** Estimates task durations, job runtimes and node speeds from past executions. */
@NullMarked
package org.yarndeadline.estimate;

import org.jspecify.annotations.NullMarked;
