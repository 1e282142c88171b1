package org.yarndeadline.preschedule.order;

import java.lang.reflect.InvocationTargetException;
import java.util.Collections;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The policies that a queue's {@code policy} setting can name. */
public final class Policies {
  public static final String DEFAULT = "deadline";

  private static final Map<String, Policy> BUILT_IN =
      new TreeMap<>(
          Map.of(
              DEFAULT,
              new DeadlinePolicy(),
              "ect",
              new EctPolicy(),
              "largest-area",
              new LargestAreaPolicy(),
              "urgency",
              new UrgencyPolicy(),
              "stock",
              new CapacityOrderPolicy()));

  private Policies() {}

  public static Set<String> getNames() {
    return Collections.unmodifiableSet(BUILT_IN.keySet());
  }

  /**
   * Returns a built-in policy's {@code name} in lower case, or a class name unchanged.
   *
   * @throws IllegalArgumentException if {@code name} is neither a built-in policy nor an
   *     instantiable {@link Policy} class
   */
  public static String validateName(String name) {
    String lowerCaseName = name.toLowerCase(Locale.ROOT);
    if (BUILT_IN.containsKey(lowerCaseName)) {
      return lowerCaseName;
    }
    loadPolicy(name);
    return name;
  }

  /**
   * Returns the built-in policy {@code name}, or a new instance of the class {@code name} that runs
   * on the caller's thread.
   */
  public static Policy getPolicy(String name) {
    Policy builtIn = BUILT_IN.get(name);
    return builtIn != null ? builtIn : new CustomPolicyAdapter(loadPolicy(name));
  }

  private static Policy loadPolicy(String className) {
    try {
      Class<?> type = Class.forName(className, false, Policies.class.getClassLoader());
      if (!Policy.class.isAssignableFrom(type)) {
        throw new IllegalArgumentException("The class does not implement the Policy interface.");
      }
      return (Policy) type.getConstructor().newInstance();
    } catch (ClassNotFoundException exception) {
      throw new IllegalArgumentException(
          "The ResourceManager's class path has no such class.", exception);
    } catch (InvocationTargetException exception) {
      throw new IllegalArgumentException(
          "The policy class's constructor threw " + exception.getCause(), exception);
    } catch (ReflectiveOperationException exception) {
      throw new IllegalArgumentException(
          "The policy class must be public and have a public no-argument constructor.", exception);
    } catch (LinkageError error) {
      throw new IllegalArgumentException("Loading the policy class failed with " + error, error);
    }
  }
}
