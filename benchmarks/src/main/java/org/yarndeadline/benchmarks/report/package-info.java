/** Measures of a run, and the tables, JSON and HTML made from them. */
@NullMarked
package org.yarndeadline.benchmarks.report;

import org.jspecify.annotations.NullMarked;
