/** A real ResourceManager that runs on the caller's thread and clock. */
@NullMarked
package org.yarndeadline.testkit.rm;

import org.jspecify.annotations.NullMarked;
