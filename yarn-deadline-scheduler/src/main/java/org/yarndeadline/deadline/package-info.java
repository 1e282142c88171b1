/** Where a deadline comes from: tags, rules, defaults and changes. */
@NullMarked
package org.yarndeadline.deadline;

import org.jspecify.annotations.NullMarked;
