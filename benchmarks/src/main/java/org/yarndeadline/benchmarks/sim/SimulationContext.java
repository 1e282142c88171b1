package org.yarndeadline.benchmarks.sim;

import org.yarndeadline.benchmarks.workload.SparkDefaults;
import org.yarndeadline.benchmarks.workload.Workload;
import org.yarndeadline.testkit.rm.VirtualResourceManager;

/** The simulation state shared by all AMs. */
record SimulationContext(
    Workload workload,
    EventLoop loop,
    VirtualResourceManager rm,
    Cluster cluster,
    SparkDefaults sparkDefaults,
    Observer observer) {}
