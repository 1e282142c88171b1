/** The steps of one round in their order: estimate, schedule, preschedule, place. */
@NullMarked
package org.yarndeadline.round;

import org.jspecify.annotations.NullMarked;
