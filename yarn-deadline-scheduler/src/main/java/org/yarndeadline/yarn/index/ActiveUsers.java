package org.yarndeadline.yarn.index;

import java.lang.reflect.Field;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.UsersManager;

/**
 * Reads the users that CapacityScheduler counts in a leaf queue's user limit. The set depends on
 * the order of past requests and activations, so it cannot be derived from the jobs, and it has no
 * getter.
 */
final class ActiveUsers {
  private static final Field ACTIVE_USERS_FIELD = findField("activeUsersSet");
  private static final Field READ_LOCK_FIELD = findField("readLock");

  private ActiveUsers() {}

  static Set<String> readUserNames(AbstractLeafQueue leaf) {
    try {
      Lock lock = (Lock) READ_LOCK_FIELD.get(leaf.getUsersManager());
      Set<String> names = new HashSet<>();
      lock.lock();
      try {
        ((Set<?>) ACTIVE_USERS_FIELD.get(leaf.getUsersManager()))
            .forEach(name -> names.add((String) name));
      } finally {
        lock.unlock();
      }
      return names;
    } catch (IllegalAccessException exception) {
      throw new IllegalStateException(
          "cannot read the active users of queue " + leaf.getQueuePath(), exception);
    }
  }

  private static Field findField(String name) {
    try {
      Field field = UsersManager.class.getDeclaredField(name);
      field.setAccessible(true);
      return field;
    } catch (NoSuchFieldException exception) {
      throw new IllegalStateException(
          "UsersManager in this Hadoop version has no field " + name, exception);
    }
  }
}
