/** Level 2: assigns each offered task to a node. */
@NullMarked
package org.yarndeadline.place;

import org.jspecify.annotations.NullMarked;
