package org.yarndeadline.benchmarks.workload;

/** What a trace says about a job's work: its tasks, or only the data that it moved. */
public sealed interface Demand permits JobStructure, DataVolume {}
