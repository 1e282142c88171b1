/** The entry point of {@code bin/yarn-deadline}. */
@NullMarked
package org.yarndeadline.benchmarks.cli;

import org.jspecify.annotations.NullMarked;
