/** Preempts containers, for deadlines and for Hadoop's preemption monitor. */
@NullMarked
package org.yarndeadline.yarn.preemption;

import org.jspecify.annotations.NullMarked;
