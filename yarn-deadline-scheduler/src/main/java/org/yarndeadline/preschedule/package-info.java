/** Level 1: decides which jobs get the currently available resources. */
@NullMarked
package org.yarndeadline.preschedule;

import org.jspecify.annotations.NullMarked;
