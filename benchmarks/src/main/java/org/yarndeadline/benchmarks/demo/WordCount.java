package org.yarndeadline.benchmarks.demo;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.reduce.LongSumReducer;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/** A standard MapReduce word count, independent of the scheduler. */
public final class WordCount extends Configured implements Tool {
  /**
   * Configuration key for the minimum duration of a map. It makes a small input take as long as a
   * large one, and about equally long on any machine.
   */
  static final String MIN_MAP_MILLIS_KEY = "wordcount.map.minimum-millis";

  /** What separates words: Unicode's White_Space. */
  static final CharMatcher WHITE_SPACE = CharMatcher.whitespace();

  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(new WordCount(), args));
  }

  static Job createJob(Configuration conf, String name, Path input, Path output)
      throws IOException {
    Job job = Job.getInstance(conf, name);
    job.setJarByClass(WordCount.class);
    job.setMapperClass(WordMapper.class);
    job.setCombinerClass(LongSumReducer.class);
    job.setReducerClass(LongSumReducer.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(LongWritable.class);
    FileInputFormat.addInputPath(job, input);
    FileOutputFormat.setOutputPath(job, output);
    return job;
  }

  @Override
  public int run(String[] args) throws Exception {
    if (args.length != 2) {
      System.err.println("usage: wordcount [-Dmapreduce.job.tags=deadline=2m] INPUT OUTPUT");
      return 2;
    }
    Job job = createJob(getConf(), "wordcount", new Path(args[0]), new Path(args[1]));
    return job.waitForCompletion(true) ? 0 : 1;
  }

  /** Emits a 1 for each word. */
  public static final class WordMapper extends Mapper<LongWritable, Text, Text, LongWritable> {
    private static final Splitter WORDS = Splitter.on(WHITE_SPACE).omitEmptyStrings();

    private final Text word = new Text();
    private final LongWritable one = new LongWritable(1);

    @Override
    protected void map(LongWritable offset, Text line, Context context)
        throws IOException, InterruptedException {
      for (String token : WORDS.split(line.toString())) {
        word.set(token);
        context.write(word, one);
      }
    }

    @Override
    protected void cleanup(Context context) throws InterruptedException {
      long elapsedMillis = ManagementFactory.getRuntimeMXBean().getUptime();
      TimeUnit.MILLISECONDS.sleep(
          context.getConfiguration().getLong(MIN_MAP_MILLIS_KEY, 0) - elapsedMillis);
    }
  }
}
