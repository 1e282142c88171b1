/** The operator's commands. They run in a client's JVM, never in the ResourceManager. */
@NullMarked
package org.yarndeadline.cli;

import org.jspecify.annotations.NullMarked;
