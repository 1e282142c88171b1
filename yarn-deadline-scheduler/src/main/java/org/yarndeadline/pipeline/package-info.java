/**
 * Tracks runs of pipelines and of recurring jobs, and predicts their remaining stages and stage
 * deadlines from previous runs.
 */
@NullMarked
package org.yarndeadline.pipeline;

import org.jspecify.annotations.NullMarked;
