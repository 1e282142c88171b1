/**
 * The integration with the ResourceManager: handles its events, runs rounds and commits their
 * allocations.
 */
@NullMarked
package org.yarndeadline.yarn;

import org.jspecify.annotations.NullMarked;
