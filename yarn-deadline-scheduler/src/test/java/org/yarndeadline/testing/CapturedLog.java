package org.yarndeadline.testing;

import java.io.StringWriter;
import java.util.List;
import org.apache.log4j.Level;
import org.apache.log4j.Logger;
import org.apache.log4j.PatternLayout;
import org.apache.log4j.WriterAppender;

/** Collects one logger's messages, from INFO up, until it is closed. */
public final class CapturedLog implements AutoCloseable {
  private final StringWriter text = new StringWriter();
  private final WriterAppender appender = new WriterAppender(new PatternLayout("%m%n"), text);
  private final Logger logger;
  private final Level originalLevel;

  public CapturedLog(String loggerName) {
    logger = Logger.getLogger(loggerName);
    originalLevel = logger.getLevel();
    logger.setLevel(Level.INFO);
    logger.addAppender(appender);
  }

  public List<String> getLines() {
    return text.toString().lines().toList();
  }

  @Override
  public void close() {
    logger.removeAppender(appender);
    logger.setLevel(originalLevel);
  }
}
