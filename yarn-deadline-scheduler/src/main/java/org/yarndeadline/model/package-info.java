/** The inputs and outputs of planning. Times are epoch milliseconds on the scheduler's clock. */
@NullMarked
package org.yarndeadline.model;

import org.jspecify.annotations.NullMarked;
