/** Publishes the forecast to application diagnostics, the log, Metrics2 and the web server. */
@NullMarked
package org.yarndeadline.yarn.report;

import org.jspecify.annotations.NullMarked;
