package org.yarndeadline.frameworks.spark;

import java.util.stream.IntStream;
import org.apache.spark.HashPartitioner;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;

/** A Spark job whose tasks sleep, so that their times do not depend on the machine. */
public final class SleepStages {
  private SleepStages() {}

  /**
   * Runs a chain of stages with a shuffle between each two. The arguments are pairs of a stage's
   * task count and the seconds of each task. Fails unless every record reaches the last stage.
   */
  public static void main(String[] args) {
    int firstTaskCount = Integer.parseInt(args[0]);
    try (JavaSparkContext spark = new JavaSparkContext()) {
      JavaPairRDD<Integer, Integer> records =
          spark
              .parallelize(IntStream.range(0, firstTaskCount).boxed().toList(), firstTaskCount)
              .keyBy(number -> number);
      for (int index = 0; index < args.length; index += 2) {
        long sleepMs = 1000 * Long.parseLong(args[index + 1]);
        if (index > 0) {
          records = records.partitionBy(new HashPartitioner(Integer.parseInt(args[index])));
        }
        records =
            records.mapPartitionsToPair(partition -> {
              Thread.sleep(sleepMs);
              return partition;
            });
      }
      long recordCount = records.count();
      if (recordCount != firstTaskCount) {
        throw new IllegalStateException(recordCount + " of " + firstTaskCount + " records arrived");
      }
    }
  }
}
