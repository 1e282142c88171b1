/** Runs custom policies with a timeout, which needs threads that planning may not use. */
@NullMarked
package org.yarndeadline.policy;

import org.jspecify.annotations.NullMarked;
