package org.yarndeadline.frameworks.spark;

import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.apache.spark.network.TransportContext;
import org.apache.spark.network.shuffle.ExternalBlockHandler;
import org.apache.spark.network.util.MapConfigProvider;
import org.apache.spark.network.util.TransportConf;

/**
 * Runs Spark's external shuffle service for several hosts of one machine. Spark's own launchers
 * listen on every interface.
 */
public final class ShuffleService {
  private ShuffleService() {}

  /** Serves on the port {@code args[0]} of each further argument, until standard input ends. */
  public static void main(String[] args) throws IOException {
    var conf = new TransportConf("shuffle", MapConfigProvider.EMPTY);
    for (String host : List.of(args).subList(1, args.length)) {
      new TransportContext(
              conf, new ExternalBlockHandler(conf, null), /* closeIdleConnections= */ true)
          .createServer(host, Integer.parseInt(args[0]), List.of());
    }
    System.in.transferTo(OutputStream.nullOutputStream());
    System.exit(0);
  }
}
