package org.yarndeadline.benchmarks.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Closer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.Path;

/** Stores text in HDFS so that a job has a set number of maps, whatever the text's size. */
final class JobInput {
  private JobInput() {}

  /** Writes a file for each map, of about equal sizes, on each of the given DataNodes in turn. */
  static Path storeText(
      MiniCluster cluster,
      String name,
      TextSource text,
      int mapCount,
      List<InetSocketAddress> nodes)
      throws IOException {
    Path directory = new Path("/input", name);
    try (Closer closer = Closer.create()) {
      List<FSDataOutputStream> files = new ArrayList<>();
      for (int i = 0; i < mapCount; i++) {
        FSDataOutputStream file =
            cluster
                .getHdfs()
                .createFile(new Path(directory, "text-" + i))
                .recursive()
                .favoredNodes(new InetSocketAddress[] {nodes.get(i % nodes.size())})
                .build();
        files.add(closer.register(file));
        // An empty file has no block, and so no host for its map to prefer.
        file.write('\n');
      }
      text.readInto(chunk ->
          Collections.min(files, Comparator.comparingInt(FSDataOutputStream::size))
              .write((chunk + "\n").getBytes(UTF_8)));
    }
    return directory;
  }
}
