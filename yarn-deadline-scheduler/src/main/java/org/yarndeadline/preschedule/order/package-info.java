/** The slow part of level 1: puts each leaf queue's jobs in order, by the queue's policy. */
@NullMarked
package org.yarndeadline.preschedule.order;

import org.jspecify.annotations.NullMarked;
