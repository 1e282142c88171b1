/**
 * Each job's estimated finish time and wait reason, derived from a round's inputs and plan.
 * Instants are wall-clock times. No scheduling decision depends on this package.
 */
@NullMarked
package org.yarndeadline.forecast;

import org.jspecify.annotations.NullMarked;
