package org.yarndeadline.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.PlaywrightException;
import com.microsoft.playwright.options.ScreenshotCaret;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;

/** The system's Chromium, headless and with one tab. It can reach only loopback. */
public final class Browser implements AutoCloseable {
  /**
   * The timeout of page operations. It is long enough that only a hung page reaches it, even on a
   * loaded machine.
   */
  private static final Duration TIMEOUT = Duration.ofSeconds(Long.getLong("browser.timeout", 60));

  private final Playwright playwright;
  private final Page page;
  private final List<String> errors = new ArrayList<>();

  /** Launches Chromium. If it is not on the PATH, the test is skipped, or fails in CI. */
  public Browser() {
    Optional<Path> chromium =
        Pattern.compile(File.pathSeparator)
            .splitAsStream(System.getenv("PATH"))
            .map(directory -> Path.of(directory, "chromium"))
            .filter(Files::isExecutable)
            .findFirst();
    assumeTrue(
        chromium.isPresent() || System.getenv("CI") != null,
        "Skipped: there is no chromium on the PATH to show the page");
    assertThat(chromium).as("chromium on the PATH").isPresent();
    playwright =
        Playwright.create(
            new Playwright.CreateOptions().setEnv(Map.of("PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD", "1")));
    page =
        playwright
            .chromium()
            .launch(
                new BrowserType.LaunchOptions()
                    .setExecutablePath(chromium.orElseThrow())
                    .setArgs(
                        List.of(
                            "--no-proxy-server",
                            "--host-resolver-rules=MAP localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                            // The tests make their own certificate.
                            "--ignore-certificate-errors")))
            .newPage();
    page.setDefaultTimeout((double) TIMEOUT.toMillis());
    page.onPageError(errors::add);
    page.onConsoleMessage(message -> errors.add(message.text()));
  }

  public Page getPage() {
    return page;
  }

  /**
   * Loads {@code url} from a blank page, with a desktop viewport, and clears the recorded errors.
   */
  public void openUrl(String url) {
    page.setViewportSize(1280, 704);
    page.navigate("about:blank");
    errors.clear();
    page.navigate(url);
  }

  public String getText(String selector) {
    return evaluateExpression("document.querySelector('" + selector + "')?.innerText");
  }

  /** Returns the value of the JavaScript {@code expression} as a string. */
  public String evaluateExpression(String expression) {
    return Objects.toString(page.evaluate(expression), "");
  }

  public boolean evaluateCondition(String condition) {
    return evaluateExpression("Boolean(" + condition + ")").equals("true");
  }

  public void waitUntil(String condition) {
    waitUntilAsserted(() ->
        assertThat(evaluateCondition(condition))
            .as("%s, with browser errors %s", condition, errors)
            .isTrue());
  }

  /** Waits until the element that matches {@code selector} contains {@code expectedText}. */
  public void waitForText(String selector, String expectedText) {
    waitUntilAsserted(() ->
        assertThat(getText(selector))
            .as("%s, with browser errors %s", selector, errors)
            .contains(expectedText));
  }

  public void saveScreenshot(Path file) {
    page.screenshot(new Page.ScreenshotOptions().setPath(file).setCaret(ScreenshotCaret.INITIAL));
  }

  /** Returns the page's exceptions, failed loads and content security policy violations. */
  public List<String> getErrors() {
    return errors;
  }

  /**
   * Retries {@code assertion} until it passes or times out. Ignores PlaywrightException, which a
   * page throws during navigation.
   */
  private static void waitUntilAsserted(ThrowingRunnable assertion) {
    Awaitility.await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .atMost(TIMEOUT)
        .ignoreExceptionsInstanceOf(PlaywrightException.class)
        .untilAsserted(assertion);
  }

  @Override
  public void close() {
    playwright.close();
  }
}
