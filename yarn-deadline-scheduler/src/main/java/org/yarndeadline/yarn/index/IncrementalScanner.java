package org.yarndeadline.yarn.index;

import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.function.Consumer;

/**
 * Iterates cyclically over a live collection, once per {@code PERIOD_MS}. Events should keep the
 * index current; this bounds how long a change without an event can go undetected.
 */
final class IncrementalScanner<T> {
  private static final double PERIOD_MS = 30_000;

  private final Collection<T> elements;
  private Iterator<T> iterator = Collections.emptyIterator();
  private long lastScanMs = Long.MIN_VALUE / 2;
  private double pendingCount;

  IncrementalScanner(Collection<T> elements) {
    this.elements = elements;
  }

  /**
   * Passes {@code visitor} a share of the elements proportional to the time since the previous
   * call.
   */
  void scanNext(long nowMs, Consumer<T> visitor) {
    pendingCount =
        Math.min(
            elements.size(), pendingCount + elements.size() * ((nowMs - lastScanMs) / PERIOD_MS));
    lastScanMs = nowMs;
    for (; pendingCount >= 1; pendingCount--) {
      if (!iterator.hasNext()) {
        iterator = elements.iterator();
      }
      if (iterator.hasNext()) {
        visitor.accept(iterator.next());
      }
    }
  }
}
