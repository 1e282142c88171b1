package org.yarndeadline.web;

import java.io.IOException;
import javax.servlet.Filter;
import javax.servlet.FilterChain;
import javax.servlet.FilterConfig;
import javax.servlet.ServletException;
import javax.servlet.ServletRequest;
import javax.servlet.ServletResponse;
import javax.servlet.http.HttpServletResponse;

/**
 * Responds with 400 if Hadoop's authentication filters throw on a user name such as {@code a@b@c}.
 * It must precede them in the filter chain.
 */
final class InvalidUserFilter implements Filter {
  /** The servlet sets this attribute, so that its own exceptions remain server errors. */
  static final String AUTHENTICATED_ATTRIBUTE = InvalidUserFilter.class.getName();

  @Override
  public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    try {
      chain.doFilter(request, response);
    } catch (IllegalArgumentException exception) {
      if (request.getAttribute(AUTHENTICATED_ATTRIBUTE) != null || response.isCommitted()) {
        throw exception;
      }
      var httpResponse = (HttpServletResponse) response;
      httpResponse.setHeader("X-Content-Type-Options", "nosniff");
      DeadlineServlet.sendJson(
          DeadlineServlet.prepareErrorResponse(
              Caller.createInvalidUserException(exception), httpResponse),
          httpResponse);
    }
  }

  @Override
  public void init(FilterConfig config) {}

  @Override
  public void destroy() {}
}
