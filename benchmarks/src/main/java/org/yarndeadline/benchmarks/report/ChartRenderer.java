package org.yarndeadline.benchmarks.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.mozilla.javascript.Context;
import org.mozilla.javascript.Scriptable;
import org.mozilla.javascript.ScriptableObject;

/** Runs ECharts while the report is written, so that the page needs no script. */
final class ChartRenderer implements AutoCloseable {
  private static final String LIBRARY =
      "/META-INF/resources/webjars/echarts/5.3.1/dist/echarts.common.min.js";

  private final Context context = Context.enter();
  private final Scriptable scope = context.initSafeStandardObjects();

  ChartRenderer() throws IOException {
    // It runs once, and some of its functions are too long for a Java method.
    context.setInterpretedMode(true);
    for (String script : List.of("charts.js", LIBRARY)) {
      context.evaluateString(scope, readResource(script), script, 1, null);
    }
  }

  String renderSvg(Chart chart) throws IOException {
    return Context.toString(
        ScriptableObject.callMethod(
            scope, "svgOf", new Object[] {Results.JSON.writeValueAsString(chart)}));
  }

  static String readResource(String name) throws IOException {
    try (InputStream in = requireNonNull(ChartRenderer.class.getResourceAsStream(name), name)) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  @Override
  public void close() {
    context.close();
  }
}
