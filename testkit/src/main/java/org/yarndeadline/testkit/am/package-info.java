/** The parts of an application master that do not depend on its framework. */
@NullMarked
package org.yarndeadline.testkit.am;

import org.jspecify.annotations.NullMarked;
