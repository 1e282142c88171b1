package org.yarndeadline.benchmarks.demo;

import java.io.IOException;

/** Text that can be read repeatedly, in chunks that never split a word. */
interface TextSource {
  void readInto(Sink sink) throws IOException;

  /** Receives the chunks. */
  interface Sink {
    void accept(String chunk) throws IOException;
  }
}
