package org.yarndeadline.testkit.rm;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.hadoop.yarn.event.Dispatcher;
import org.apache.hadoop.yarn.event.Event;
import org.apache.hadoop.yarn.event.EventHandler;

/** Queues the ResourceManager's events in order until the caller drains them. */
final class QueuedDispatcher implements Dispatcher {
  private final Map<Class<?>, EventHandler<Event<?>>> handlers = new HashMap<>();
  private final Queue<Event<?>> events = new ConcurrentLinkedQueue<>();

  @Override
  @SuppressWarnings("rawtypes") // Hadoop's interface is raw.
  public EventHandler<Event> getEventHandler() {
    return events::add;
  }

  @Override
  @SuppressWarnings({"rawtypes", "unchecked"}) // Hadoop's interface is raw.
  public void register(Class<? extends Enum> type, EventHandler handler) {
    handlers.merge(
        type,
        (EventHandler<Event<?>>) handler,
        (first, second) ->
            event -> {
              first.handle(event);
              second.handle(event);
            });
  }

  /** Sends events of {@code type} to {@code handler} instead of the handlers registered so far. */
  void replaceHandler(Class<?> type, EventHandler<Event<?>> handler) {
    handlers.put(type, handler);
  }

  /** Handles {@code event} and all events that it causes. */
  void dispatch(Event<?> event) {
    events.add(event);
    drain();
  }

  void drain() {
    for (Event<?> event = events.poll(); event != null; event = events.poll()) {
      requireNonNull(handlers.get(event.getType().getDeclaringClass())).handle(event);
    }
  }
}
