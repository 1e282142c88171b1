/** The ResourceManager's simulated environment: virtual time, machines and AMs. */
@NullMarked
package org.yarndeadline.benchmarks.sim;

import org.jspecify.annotations.NullMarked;
