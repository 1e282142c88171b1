package org.yarndeadline.benchmarks.studies;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class PetriStudyTest {
  @Test
  void theNetAgreesWithTheSimulatorWithinFivePoints() throws IOException {
    assertThat(PetriStudy.computeRows(List.of(1L)))
        .hasSize(2)
        .allSatisfy(row -> {
          assertThat(row.simulated().onTimeFraction())
              .isCloseTo(row.modelled().onTimeFraction(), within(0.05));
          assertThat(row.simulated().turnaroundSeconds() / row.modelled().turnaroundSeconds())
              .isBetween(0.85, 1.15);
        });
  }
}
