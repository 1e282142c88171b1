/** Persists the estimator's state in a file, for the next ResourceManager. */
@NullMarked
package org.yarndeadline.history;

import org.jspecify.annotations.NullMarked;
