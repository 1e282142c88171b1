/**
 * Assigns groups of identical tasks to nodes at minimum total cost. Has no dependency on Hadoop.
 */
@NullMarked
package org.yarndeadline.mcf;

import org.jspecify.annotations.NullMarked;
