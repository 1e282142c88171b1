package org.yarndeadline.mcf;

import java.io.IOException;
import java.io.InputStream;
import java.net.JarURLConnection;
import java.net.URI;
import java.net.URL;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Locale;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Loads OR-Tools' native code. OR-Tools' own loader needs JNA and leaves 70 MB in the temporary
 * directory whenever the process is killed; this loader deletes the files as soon as they are
 * mapped.
 */
final class NativeLibrary {
  private static final String LIBRARY_NAME = "jniortools";
  private static final String DIRECTORY_PREFIX = "yarn-deadline-ortools-";
  private static final Pattern DIRECTORY_NAME_PATTERN =
      Pattern.compile(DIRECTORY_PREFIX + "(\\d{1,18})-.*");

  private static boolean loaded;

  private NativeLibrary() {}

  /** Loads the library from {@code java.library.path}, falling back to the bundled copy. */
  static synchronized void load() {
    if (loaded) {
      return;
    }
    try {
      System.loadLibrary(LIBRARY_NAME);
    } catch (UnsatisfiedLinkError notInstalled) {
      loadBundled(Path.of(System.getProperty("java.io.tmpdir")));
    }
    loaded = true;
  }

  private static void loadBundled(Path tempDirectory) {
    String platform =
        (System.getProperty("os.name") + "-" + System.getProperty("os.arch"))
            .toLowerCase(Locale.ROOT)
            .replace("amd64", "x86-64");
    String resourcePrefix = "ortools-" + platform + "/";
    String libraryFileName = System.mapLibraryName(LIBRARY_NAME);
    URL resource = NativeLibrary.class.getResource("/" + resourcePrefix + libraryFileName);
    if (resource == null) {
      throw new UnsatisfiedLinkError("no build of OR-Tools for " + platform + " is bundled");
    }
    if (resource.getProtocol().equals("file")) {
      // "yarn jar" has unpacked the whole jar already.
      loadFile(Path.of(URI.create(resource.toString())));
      return;
    }
    try {
      Path directory =
          Files.createTempDirectory(
              tempDirectory, DIRECTORY_PREFIX + ProcessHandle.current().pid() + "-");
      try {
        deleteStaleDirectories(directory);
        extractLibraries(resource, resourcePrefix, directory);
        loadFile(directory.resolve(libraryFileName));
      } finally {
        deleteQuietly(directory);
      }
    } catch (IOException | UnsatisfiedLinkError cause) {
      UnsatisfiedLinkError error =
          new UnsatisfiedLinkError(
              ("cannot load OR-Tools from temporary directory %s: %s. If that directory is the cause, set java.io.tmpdir"
                      + " to a writable one that is not mounted noexec, or unpack the jar's %s into java.library.path.")
                  .formatted(tempDirectory, cause, resourcePrefix));
      error.initCause(cause);
      throw error;
    }
  }

  /**
   * Loads {@code library}. On failure, appends its system requirements to the message, because the
   * linker reports only the first missing dependency.
   */
  static void loadFile(Path library) {
    try {
      System.load(library.toAbsolutePath().toString());
    } catch (UnsatisfiedLinkError cause) {
      UnsatisfiedLinkError error =
          new UnsatisfiedLinkError(
              cause.getMessage()
                  + " (OR-Tools needs glibc 2.26 or later, and the libstdc++ of GCC 6 or later)");
      error.initCause(cause);
      throw error;
    }
  }

  private static void extractLibraries(URL resource, String resourcePrefix, Path directory)
      throws IOException {
    JarURLConnection connection = (JarURLConnection) resource.openConnection();
    connection.setUseCaches(false);
    try (JarFile jar = connection.getJarFile()) {
      for (JarEntry entry : Collections.list(jar.entries())) {
        if (entry.getName().startsWith(resourcePrefix) && !entry.isDirectory()) {
          try (InputStream bytes = jar.getInputStream(entry)) {
            Files.copy(bytes, directory.resolve(Path.of(entry.getName()).getFileName()));
          }
        }
      }
    }
  }

  /** Deletes the directories left by this user's processes that were killed during extraction. */
  private static void deleteStaleDirectories(Path currentDirectory) throws IOException {
    try (DirectoryStream<Path> siblings =
        Files.newDirectoryStream(
            currentDirectory.resolve("..").normalize(), DIRECTORY_PREFIX + "*")) {
      for (Path sibling : siblings) {
        Matcher nameMatcher = DIRECTORY_NAME_PATTERN.matcher(sibling.getFileName().toString());
        try {
          if (nameMatcher.matches()
              && !Files.isSameFile(sibling, currentDirectory)
              && isStalePid(Long.parseLong(nameMatcher.group(1)))
              && Files.isDirectory(sibling, LinkOption.NOFOLLOW_LINKS)
              && Files.getOwner(sibling).equals(Files.getOwner(currentDirectory))) {
            deleteDirectory(sibling);
          }
        } catch (IOException concurrentlyDeleted) {
          // Another process is deleting the same directory.
        }
      }
    }
  }

  /**
   * Returns whether the process that had {@code pid} has exited. The current pid counts as stale,
   * because a container reuses the same pid at each restart.
   */
  private static boolean isStalePid(long pid) {
    return pid == ProcessHandle.current().pid() || ProcessHandle.of(pid).isEmpty();
  }

  private static void deleteQuietly(Path directory) {
    try {
      deleteDirectory(directory);
    } catch (IOException inUse) {
      // NFS retains a mapped file under another name. The next process to start deletes it.
    }
  }

  private static void deleteDirectory(Path directory) throws IOException {
    try (DirectoryStream<Path> files = Files.newDirectoryStream(directory)) {
      for (Path file : files) {
        Files.delete(file);
      }
    }
    Files.delete(directory);
  }
}
