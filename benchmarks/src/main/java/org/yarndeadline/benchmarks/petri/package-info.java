/** A stochastic Petri net of a cluster, and the Markov chains that solve it. */
@NullMarked
package org.yarndeadline.benchmarks.petri;

import org.jspecify.annotations.NullMarked;
