/** The ResourceManager state that the planner reads, updated from events. */
@NullMarked
package org.yarndeadline.yarn.index;

import org.jspecify.annotations.NullMarked;
