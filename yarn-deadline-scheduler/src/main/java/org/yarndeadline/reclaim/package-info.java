/** Optional preemption: kills containers only where that lets a job meet its deadline. */
@NullMarked
package org.yarndeadline.reclaim;

import org.jspecify.annotations.NullMarked;
