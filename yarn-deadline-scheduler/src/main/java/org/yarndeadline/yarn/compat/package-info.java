/**
 * Code that depends on CapacityScheduler's internals: its versions, settings, limits and allocator.
 */
@NullMarked
package org.yarndeadline.yarn.compat;

import org.jspecify.annotations.NullMarked;
