package dev.sluice.it.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.it.harness.Full;
import dev.sluice.it.harness.Jvm;
import dev.sluice.it.harness.Origin;
import dev.sluice.it.harness.Wait;
import java.io.File;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogType;

/** The page, in headless Chromium. */
@Full
class PageIT {
  private static final String MARKUP =
      "<script>document.title='ran'</script><img src=x onerror=\"document.title='ran'\">";

  private final ChromeDriver browser = startBrowser();

  @AfterEach
  void quit() {
    browser.quit();
  }

  @Test
  void followsTheProcessAndShowsNamesAsText() throws Exception {
    try (Origin origin = Origin.http();
        Jvm jvm = EndpointIT.storefront().settings("mode=observe", "http.limit=1").start()) {
      Monitor monitor = Monitor.of(jvm);
      browser.get(monitor.url("/"));
      awaitText("main", "No guarded call", "No leak has been proven", "Observe mode");

      jvm.call("open", "<script>", 4).call("hold", 2);
      awaitText(".resource", "pool:<script>", "2 of 4", "app.monitor.Storefront.borrow(");
      jvm.call("letGo");
      awaitText(".resource", "0 of 4", "peak 2");
      assertThat(find(".permits .line").getDomAttribute("d")).matches("M[\\d. ]+(L[\\d. ]+)+h0");

      jvm.call("open", MARKUP, 2);
      EndpointIT.leak(jvm, monitor);
      awaitText("#leaks", "1 leak", "pool:" + MARKUP);
      find("#leaks summary").click();

      for (int i = 0; i < 3; i++) {
        jvm.call("startDownload", origin.url("/held?hold=headers"));
      }
      awaitText("#resources", "Limit needed: 3 (sluice.http.limit). 2 calls would have waited");
      awaitText("#owners", origin.url());
      awaitText("#libraries", "guarded", "hikari");
      assertThat(find("#leaks pre").getText())
          .as("a stack stays open while the page updates")
          .contains("Storefront.forgetToClose(");

      assertThat(browser.getTitle()).isEqualTo("Sluice");
      assertThat(browser.findElements(By.cssSelector("main script, main img"))).isEmpty();
      assertThat(browser.manage().logs().get(LogType.BROWSER)).isEmpty();
      assertThat(background("dark")).isNotEqualTo(background("light"));

      find("#filter").sendKeys("HTTP:");
      assertThat(browser.findElements(By.cssSelector(".resource h3")))
          .map(WebElement::getText)
          .containsExactly(origin.url());

      jvm.kill();
      awaitText("header", "No answer");
    }
  }

  private WebElement find(String selector) {
    return browser.findElement(By.cssSelector(selector));
  }

  private void awaitText(String selector, String... texts) {
    Wait.until(
        selector + " to show " + List.of(texts),
        () ->
            browser.findElements(By.cssSelector(selector)).stream()
                .map(WebElement::getText)
                .anyMatch(shown -> Stream.of(texts).allMatch(shown::contains)));
  }

  private String background(String scheme) {
    browser.executeCdpCommand(
        "Emulation.setEmulatedMedia",
        Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", scheme))));
    return find("body").getCssValue("background-color");
  }

  /** With both programs named, Selenium downloads nothing. */
  private static ChromeDriver startBrowser() {
    ChromeOptions options = new ChromeOptions().setBinary(onPath("chromium"));
    options.addArguments(
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox");
    }
    return new ChromeDriver(
        new ChromeDriverService.Builder().usingDriverExecutable(onPath("chromedriver")).build(),
        options);
  }

  private static File onPath(String program) {
    return Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
        .map(folder -> new File(folder, program))
        .filter(File::canExecute)
        .findFirst()
        .orElseThrow(() -> new IllegalStateException(program + " is not on the path"));
  }
}
