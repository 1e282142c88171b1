/** A fixed scenario for each policy, which compares it with classic baseline algorithms. */
@NullMarked
package org.yarndeadline.benchmarks.studies;

import org.jspecify.annotations.NullMarked;
