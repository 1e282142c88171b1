package org.yarndeadline.benchmarks.compare;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.yarndeadline.benchmarks.workload.ClusterSpec;
import org.yarndeadline.benchmarks.workload.QueuePlan;
import org.yarndeadline.benchmarks.workload.Trace;

/**
 * The nodes, queues and jobs that the options select.
 *
 * @param trace null if the jobs are to be generated
 * @param hasOwnJobs whether the jobs are the user's, and so are replayed in full at their own times
 * @param notices what had to be assumed, or could not be read
 */
record Site(
    ClusterSpec cluster,
    QueuePlan queues,
    String queueDescription,
    @Nullable Trace trace,
    boolean hasOwnJobs,
    List<String> notices) {}
