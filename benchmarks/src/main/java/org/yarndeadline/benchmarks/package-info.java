/** The entry point of {@code bin/yarn-deadline}, and what its commands share. */
@NullMarked
package org.yarndeadline.benchmarks;

import org.jspecify.annotations.NullMarked;
