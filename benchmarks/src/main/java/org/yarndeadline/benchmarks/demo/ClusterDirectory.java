package org.yarndeadline.benchmarks.demo;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.Objects;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/**
 * The temporary directory that contains a cluster's data and the startup files of its other JVMs.
 */
record ClusterDirectory(Path root) {
  /** Hadoop's libraries use both, and Java warns of each unless it is allowed. */
  private static final String ACCESS_OPTIONS =
      "--enable-native-access=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow";

  static ClusterDirectory create() throws IOException {
    return new ClusterDirectory(Files.createTempDirectory("yarn-deadline-").toRealPath());
  }

  /** Returns the path of the client script, which exists after {@link #writeClient} has run. */
  Path getClientScript() {
    return root.resolve("hadoop");
  }

  /**
   * Configures Hadoop to store its files in this directory, and containers to use this JVM's JDK,
   * jars and host names.
   */
  void applyTo(Configuration conf) throws IOException {
    Path jar = writeClassPathJar();
    Path jdk =
        Files.createSymbolicLink(root.resolve("jdk"), Path.of(System.getProperty("java.home")));
    // The mini clusters read their base directory only from this property.
    System.setProperty("test.build.data", root.toString());
    conf.set("hadoop.tmp.dir", root.resolve("tmp").toString());
    conf.set("hadoop.http.temp.dir", root.resolve("http").toString());
    conf.set(YarnConfiguration.YARN_APPLICATION_CLASSPATH, jar.toString());
    conf.set(MRJobConfig.MAPREDUCE_APPLICATION_CLASSPATH, jar.toString());
    conf.set(MRJobConfig.MR_AM_ADMIN_COMMAND_OPTS, "-javaagent:" + jar);
    conf.set(YarnConfiguration.NM_ADMIN_USER_ENV + ".JAVA_HOME", jdk.toString());
    conf.set(YarnConfiguration.NM_ADMIN_USER_ENV + ".JAVA_TOOL_OPTIONS", buildJvmOptions());
  }

  /** Writes the client script, and the settings that it reads. */
  void writeClient(Configuration conf) throws IOException {
    Path confDirectory = Files.createDirectory(root.resolve("conf"));
    // Each would otherwise be overridden by the defaults that Hadoop loads just before it.
    for (String part : new String[] {"core", "hdfs", "yarn", "mapred"}) {
      try (OutputStream out = Files.newOutputStream(confDirectory.resolve(part + "-site.xml"))) {
        conf.writeXml(out);
      }
    }
    Files.writeString(root.resolve("jvm-options"), buildJvmOptions() + "\n");
    copyResource("client-log4j.properties", confDirectory.resolve("log4j.properties"));
    copyResource("hadoop.sh", getClientScript());
    Files.setPosixFilePermissions(getClientScript(), PosixFilePermissions.fromString("rwx------"));
  }

  void delete() {
    FileUtil.fullyDelete(root.toFile());
  }

  private static String buildJvmOptions() {
    return LoopbackHosts.getJvmOption() + " " + ACCESS_OPTIONS;
  }

  private static void copyResource(String name, Path target) throws IOException {
    try (InputStream in = ClusterDirectory.class.getResourceAsStream(name)) {
      Files.copy(Objects.requireNonNull(in), target);
    }
  }

  /** A jar of only a manifest, whose URLs survive commas and spaces in the checkout's path. */
  private Path writeClassPathJar() throws IOException {
    Manifest manifest = new Manifest();
    Attributes attributes = manifest.getMainAttributes();
    attributes.put(Attributes.Name.MANIFEST_VERSION, "1.0");
    attributes.put(
        Attributes.Name.CLASS_PATH,
        Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
            .map(entry -> Path.of(entry).toUri().toASCIIString())
            .collect(Collectors.joining(" ")));
    attributes.putValue("Premain-Class", LoopbackAgent.class.getName());
    attributes.putValue("Can-Redefine-Classes", "true");
    Path jar = root.resolve("classpath.jar");
    new JarOutputStream(Files.newOutputStream(jar), manifest).close();
    return jar;
  }
}
