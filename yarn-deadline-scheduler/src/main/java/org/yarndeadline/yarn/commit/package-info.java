/** Commits a round's allocations as containers, and computes the headroom reported to AMs. */
@NullMarked
package org.yarndeadline.yarn.commit;

import org.jspecify.annotations.NullMarked;
