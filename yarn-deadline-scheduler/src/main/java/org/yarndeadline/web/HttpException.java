package org.yarndeadline.web;

/** Rejects a request with an HTTP status and a message for the caller. */
final class HttpException extends Exception {
  static final int TOO_MANY_REQUESTS = 429;

  private static final long serialVersionUID = 1;

  private final int status;

  HttpException(int status, String message) {
    super(message);
    this.status = status;
  }

  int getStatus() {
    return status;
  }
}
