/** Decides the order in which pending applications are activated. */
@NullMarked
package org.yarndeadline.yarn.activation;

import org.jspecify.annotations.NullMarked;
