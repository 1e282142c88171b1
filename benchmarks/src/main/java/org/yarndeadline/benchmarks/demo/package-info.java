/** The demo: real word counts on an embedded HDFS and YARN cluster, which tests also use. */
@NullMarked
package org.yarndeadline.benchmarks.demo;

import org.jspecify.annotations.NullMarked;
