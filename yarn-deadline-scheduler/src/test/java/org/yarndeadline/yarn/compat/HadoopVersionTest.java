package org.yarndeadline.yarn.compat;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HadoopVersionTest {
  @ParameterizedTest
  @ValueSource(strings = {"3.4.0", "3.4.1-amzn-0", "3.4.1.7.3.2.0-957", "3.5.0", "3.5.1-SNAPSHOT"})
  void supportedReleasesPassWithAnySuffix(String version) {
    assertThatCode(() -> HadoopVersion.checkSupported(version)).doesNotThrowAnyException();
  }

  @ParameterizedTest
  @ValueSource(strings = {"2.10.2", "3.3.6", "3.6.0", "3.40.0", "4.0.0", "Unknown"})
  void unsupportedVersionIsRejectedAndNamed(String version) {
    assertThatThrownBy(() -> HadoopVersion.checkSupported(version))
        .hasMessageContainingAll("Hadoop 3.4 and 3.5", "Hadoop " + version);
  }

  /** Hadoop 3.3 has no AbstractLeafQueue, which most of the plugin needs in order to link. */
  @Test
  void versionCheckPrecedesLinkageErrors(@TempDir Path tempDirectory) throws Exception {
    Files.writeString(tempDirectory.resolve("yarn-version-info.properties"), "version=3.3.6");
    List<URL> classPath = new ArrayList<>(List.of(tempDirectory.toUri().toURL()));
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      classPath.add(Path.of(entry).toUri().toURL());
    }
    Thread thread = Thread.currentThread();
    ClassLoader originalLoader = thread.getContextClassLoader();
    try (URLClassLoader oldHadoopLoader =
        new URLClassLoader(classPath.toArray(URL[]::new), ClassLoader.getPlatformClassLoader()) {
          @Override
          protected Class<?> findClass(String name) throws ClassNotFoundException {
            if (name.endsWith(".AbstractLeafQueue") || name.endsWith(".AbstractParentQueue")) {
              throw new ClassNotFoundException(name);
            }
            return super.findClass(name);
          }
        }) {
      thread.setContextClassLoader(oldHadoopLoader);
      assertThatThrownBy(() ->
              Class.forName("org.yarndeadline.DeadlineScheduler", true, oldHadoopLoader)
                  .getConstructor()
                  .newInstance())
          .rootCause()
          .hasMessageContaining("cannot run on Hadoop 3.3.6");
    } finally {
      thread.setContextClassLoader(originalLoader);
    }
  }
}
