/** A YARN scheduler that orders jobs by deadline and places their tasks by min-cost flow. */
@NullMarked
package org.yarndeadline;

import org.jspecify.annotations.NullMarked;
