package org.yarndeadline.history;

import java.util.List;
import org.yarndeadline.estimate.EstimatorState;
import org.yarndeadline.forecast.ErrorModelState;
import org.yarndeadline.pipeline.PipelineDag;

/** A snapshot of all state that the history file persists. */
public record HistorySnapshot(
    EstimatorState estimates,
    List<PipelineDag> pipelines,
    List<ErrorModelState> forecasts,
    RecoveryState recovery) {}
