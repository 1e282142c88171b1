/** The compare command. */
@NullMarked
package org.yarndeadline.benchmarks.compare;

import org.jspecify.annotations.NullMarked;
