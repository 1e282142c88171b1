package org.yarndeadline.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static javax.servlet.http.HttpServletResponse.SC_BAD_REQUEST;
import static javax.servlet.http.HttpServletResponse.SC_NOT_FOUND;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.servlet.http.HttpServlet;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.apache.hadoop.yarn.server.resourcemanager.IsResourceManagerActiveServlet;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.yarndeadline.outcome.Summary;
import org.yarndeadline.outcome.SummaryTable;
import org.yarndeadline.yarn.report.Reporter;

/** Serves everything under {@code /deadline}. */
public final class DeadlineServlet extends HttpServlet {
  /** The URL path of the page. */
  public static final String PATH = Reporter.PAGE_PATH;

  private static final long serialVersionUID = 1;
  private static final String API_PREFIX = "/v1/";

  /** The page's own files, and those of its libraries. */
  private static final Pattern STATIC_FILE_PATH =
      Pattern.compile("/((?:[a-z-]+/)*[a-z-]+(?:\\.umd)?\\.(js|css))");

  private final transient RestApi api = new RestApi();

  /** The web server creates it. */
  public DeadlineServlet() {}

  @Override
  protected void service(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    request.setAttribute(InvalidUserFilter.AUTHENTICATED_ATTRIBUTE, true);
    response.setHeader("X-Content-Type-Options", "nosniff");
    response.setHeader("Content-Security-Policy", "default-src 'self'; img-src data:");
    String path = Objects.requireNonNullElse(request.getPathInfo(), "");
    Matcher file = STATIC_FILE_PATH.matcher(path);
    try {
      if (request.getMethod().equals("OPTIONS")) {
        // Hadoop's Kerberos client logs in with one of these.
        response.setHeader("Allow", "GET, HEAD, PUT, DELETE");
      } else if (path.isEmpty()) {
        sendFile("page.html", "text/html", response);
      } else if (path.equals("/")) {
        response.sendRedirect(".." + PATH);
      } else if (file.matches()) {
        sendFile(
            file.group(1), file.group(2).equals("js") ? "text/javascript" : "text/css", response);
      } else {
        handleApiRequest(request, path, response);
      }
    } catch (HttpException exception) {
      sendJson(prepareErrorResponse(exception, response), response);
    }
  }

  private void handleApiRequest(
      HttpServletRequest request, String path, HttpServletResponse response)
      throws IOException, HttpException {
    if (!path.startsWith(API_PREFIX)
        || !(getServletContext().getAttribute(IsResourceManagerActiveServlet.RM_ATTRIBUTE)
            instanceof ResourceManager rm)) {
      throw createNotFound();
    }
    String endpoint = path.substring(API_PREFIX.length()).replaceFirst("/$", "");
    RequestParameters parameters = new RequestParameters(request);
    if (!endpoint.equals(RestApi.OUTCOMES)
        || Set.of("", "json").contains(parameters.getLowerCase("format"))) {
      sendJson(api.handleRequest(rm, request, endpoint), response);
    } else if (parameters.getLowerCase("format").equals("csv")) {
      List<Summary.Grouping> groupings = parameters.getEnumList("by", Summary.Grouping.values());
      String csv = SummaryTable.formatCsv(api.handleRequest(rm, request, endpoint), groupings);
      response.setContentType("text/csv; charset=utf-8");
      response.getOutputStream().write(csv.getBytes(UTF_8));
    } else {
      throw new HttpException(SC_BAD_REQUEST, "The format must be json or csv.");
    }
  }

  /** Sets the status, and returns the body to send. */
  static ObjectNode prepareErrorResponse(HttpException exception, HttpServletResponse response) {
    response.setStatus(exception.getStatus());
    return RestApi.JSON.createObjectNode().put("error", exception.getMessage());
  }

  static void sendJson(ObjectNode json, HttpServletResponse response) throws IOException {
    response.setContentType("application/json; charset=utf-8");
    RestApi.JSON.writeValue(response.getOutputStream(), json);
  }

  private static void sendFile(String file, String type, HttpServletResponse response)
      throws IOException, HttpException {
    try (InputStream in = DeadlineServlet.class.getResourceAsStream(file)) {
      if (in == null) {
        throw createNotFound();
      }
      response.setContentType(type + "; charset=utf-8");
      in.transferTo(response.getOutputStream());
    }
  }

  private static HttpException createNotFound() {
    return new HttpException(
        SC_NOT_FOUND,
        "The ResourceManager serves the page at /deadline, and REST at /deadline/v1/jobs.");
  }
}
