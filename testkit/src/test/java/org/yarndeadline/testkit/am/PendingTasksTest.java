package org.yarndeadline.testkit.am;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PendingTasksTest {
  private final List<List<String>> locations =
      List.of(List.of("a", "/one"), List.of("b", "/one"), List.of("c", "/two"));
  private final PendingTasks tasks = new PendingTasks(locations::get);

  @Test
  void nearestTaskIsOnTheHostThenInTheRackThenTheOldest() {
    IntStream.range(0, 3).forEach(tasks::add);

    assertThat(tasks.removeNearest("b", "/one")).isEqualTo(1);
    assertThat(tasks.removeNearest("d", "/two")).isEqualTo(2);
    assertThat(tasks.removeNearest("b", "/two")).isZero();
    assertThat(tasks.size()).isZero();
  }

  @Test
  void taskThatIsAddedAgainIsTheNewestAndIsRemovedOnce() {
    IntStream.range(0, 3).forEach(tasks::add);
    tasks.remove(0);
    tasks.add(0);

    assertThat(tasks.getNewest(2)).containsExactly(2, 0);
    assertThat(tasks.pollAt("a")).isZero();
    assertThat(tasks.pollAt("a")).isNull();
  }
}
