package org.yarndeadline.frameworks.spark;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.spark.api.java.JavaSparkContext;

/** A plain Spark job with no dependency on the scheduler. */
public final class SumOfSquares {
  private SumOfSquares() {}

  /**
   * Writes the sum of the squares from 1 to 1,000 to the directory {@code args[0]}. Tasks block
   * until the local files named by the remaining arguments exist.
   */
  public static void main(String[] args) {
    List<String> signalFiles = List.copyOf(List.of(args).subList(1, args.length));
    try (JavaSparkContext spark = new JavaSparkContext()) {
      spark
          .parallelize(LongStream.rangeClosed(1, 1_000).boxed().toList(), 4)
          .keyBy(number -> "sum")
          .mapValues(number -> {
            awaitFiles(signalFiles);
            return number * number;
          })
          .reduceByKey(Long::sum, 1)
          .values()
          .saveAsTextFile(args[0]);
    }
  }

  private static void awaitFiles(List<String> files) throws InterruptedException {
    while (!files.stream().map(Path::of).allMatch(Files::exists)) {
      Thread.sleep(200);
    }
  }
}
