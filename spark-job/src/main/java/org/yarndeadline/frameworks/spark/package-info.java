/** A Spark job for the tests on the mini cluster. */
@NullMarked
package org.yarndeadline.frameworks.spark;

import org.jspecify.annotations.NullMarked;
