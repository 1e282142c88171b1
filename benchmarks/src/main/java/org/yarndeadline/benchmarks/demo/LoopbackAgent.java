package org.yarndeadline.benchmarks.demo;

import java.io.IOException;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import javassist.CannotCompileException;
import javassist.ClassPool;
import javassist.CtClass;
import javassist.NotFoundException;
import org.jspecify.annotations.Nullable;

/**
 * Restricts a JVM's servers to loopback. MapReduce's shuffle service and AM listen on every
 * interface and have no setting to change that, so this agent redirects wildcard binds to the host
 * in {@link #HOST_PROPERTY} if it is set, or else to the container's node.
 */
public final class LoopbackAgent {
  static final String HOST_PROPERTY = "yarndeadline.demo.bind-host";

  private static final String CHANNEL = "sun.nio.ch.ServerSocketChannelImpl";
  private static final String BEFORE_BIND =
      """
      if ($1 instanceof java.net.InetSocketAddress) {
        java.net.InetSocketAddress asked = (java.net.InetSocketAddress) $1;
        if (!asked.isUnresolved() && asked.getAddress().isAnyLocalAddress()) {
          String host = System.getenv("NM_HOST");
          $1 = new java.net.InetSocketAddress(
              System.getProperty("%s", host == null ? "localhost" : host), asked.getPort());
        }
      }
      """
          .formatted(HOST_PROPERTY);

  private LoopbackAgent() {}

  public static void premain(@Nullable String arguments, Instrumentation instrumentation)
      throws IOException {
    try {
      CtClass channel = new ClassPool(true).get(CHANNEL);
      channel.getDeclaredMethod("bind").insertBefore(BEFORE_BIND);
      instrumentation.redefineClasses(
          new ClassDefinition(Class.forName(CHANNEL), channel.toBytecode()));
    } catch (NotFoundException
        | CannotCompileException
        | ClassNotFoundException
        | UnmodifiableClassException e) {
      throw new IOException("cannot keep servers on loopback with this JDK", e);
    }
  }
}
