/** The cases that schedulers are compared on. */
@NullMarked
package org.yarndeadline.benchmarks.suite;

import org.jspecify.annotations.NullMarked;
