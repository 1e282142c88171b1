/** The page and the REST calls under /deadline, on the ResourceManager's own web server. */
@NullMarked
package org.yarndeadline.web;

import org.jspecify.annotations.NullMarked;
