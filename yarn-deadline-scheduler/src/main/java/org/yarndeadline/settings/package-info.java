/** Reads and checks the {@code yarn.scheduler.deadline.*} settings. */
@NullMarked
package org.yarndeadline.settings;

import org.jspecify.annotations.NullMarked;
