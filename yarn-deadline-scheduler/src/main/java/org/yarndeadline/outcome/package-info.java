/**
 * The outcomes of finished jobs and pipeline runs, the causes of missed deadlines, and the reports
 * built from them.
 */
@NullMarked
package org.yarndeadline.outcome;

import org.jspecify.annotations.NullMarked;
