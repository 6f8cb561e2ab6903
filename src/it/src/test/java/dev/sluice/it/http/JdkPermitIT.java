package dev.sluice.it.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import app.http.Api;
import dev.sluice.it.harness.Jvm;
import dev.sluice.it.harness.Origin;
import dev.sluice.it.harness.Wait;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URLEncoder;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * When a call's permit is out and when it is back. With one permit and no queue, a second call
 * tells which. The cases share a fork; each has an origin, and so a gate, of its own.
 */
@ParameterizedClass
@MethodSource(Transport.ALL)
class JdkPermitIT {
  private static Jvm jvm;

  @Parameter Transport transport;
  private Origin origin;

  @BeforeParameterizedClassInvocation
  static void fork(Transport transport) throws Exception {
    jvm = transport.fork().settings("http.limit=1", "http.queue=0").start();
  }

  @AfterParameterizedClassInvocation
  static void join() {
    jvm.close();
  }

  @BeforeEach
  void startOrigin() throws Exception {
    origin = transport.origin();
  }

  @AfterEach
  void stopOrigin() throws Exception {
    origin.close();
  }

  @ParameterizedTest
  @EnumSource
  void lastsUntilTheBodyIsReadEvenIfNeverClosed(Api api) {
    for (String framing : new String[] {"sized", "chunked", "close"}) {
      jvm.call("open", api, origin.url("/" + framing + "?hold=body&size=5000&" + framing));
      assertPermitIsOut();
      origin.release("/" + framing);
      assertThat(jvm.call("readToEnd").number("rest")).isEqualTo(4999);
      awaitPermit(origin);
    }
  }

  @ParameterizedTest
  @EnumSource
  void returnsOnceWhenAnotherThreadClosesTheBodyEarly(Api api) {
    jvm.call("open", api, origin.url("/large?size=8000000&hold=body")).call("closeBody");
    awaitPermit(origin);
    jvm.call("closeBody").call("open", api, origin.url("/next?hold=body"));
    assertPermitIsOut();
    origin.release("/next");
    jvm.call("readToEnd");
  }

  @ParameterizedTest
  @EnumSource
  void returnsAfterEveryKindOfResponse(Api api) {
    assertResponse(api, "GET", "/?size=0", "200 0");
    assertResponse(api, "GET", "/?status=204", "204 0");
    assertResponse(api, "GET", "/?status=404", "404 16");
    assertResponse(api, "GET", "/?status=500&chunked", "500 16");
    assertResponse(api, "GET", "/?size=300000", "200 300000");
    assertResponse(api, "HEAD", "/", "200 0");
    assertResponse(api, "POST", "/", "200 16");
  }

  @ParameterizedTest
  @EnumSource
  void redirectsNeedNoSecondPermit(Api api) throws Exception {
    assertResponse(api, "GET", redirect(redirect("/?size=7")), "200 7");
    try (Origin other = transport.origin()) {
      assertResponse(api, "GET", redirect(other.url("/?size=9")), "200 9");
      awaitPermit(other);
    }
  }

  @ParameterizedTest
  @EnumSource
  void returnsWhenTheServerFails(Api api) {
    for (String orders : new String[] {"/?fail=reset", "/?fail=truncate&chunked"}) {
      assertThat(fetch(api, origin.url(orders))).contains("Exception").doesNotContain("Sluice");
      awaitPermit(origin);
    }
    jvm.call("fetchWithin", api, origin.url("/?hold=headers"), 200);
    assertThat(jvm.text("result")).contains("TimeoutException").doesNotContain("Sluice");
    awaitPermit(origin);
  }

  @ParameterizedTest
  @EnumSource
  void returnsWhenTheConnectIsRefused(Api api) throws Exception {
    try (Socket notListening = new Socket()) {
      notListening.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      String url = transport.scheme() + "://127.0.0.1:" + notListening.getLocalPort();
      assertThat(fetch(api, url)).startsWith("java.net.ConnectException");
      jvm.await("a second refusal", () -> fetch(api, url).startsWith("java.net.ConnectException"));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"SEND", "SEND_ASYNC"})
  void returnsWhenTheBodyHandlerThrows(Api api) {
    jvm.call("fetchWithThrowingHandler", api, origin.url("/"));
    assertThat(jvm.text("result")).contains("no handler");
    awaitPermit(origin);
  }

  @Test
  void returnsWhenACallInFlightIsCancelledOrInterrupted() {
    jvm.call("beginAsync", "cancelled", origin.url("/cancelled?hold=headers"), true);
    origin.awaitRequest("/cancelled");
    assertPermitIsOut();
    jvm.call("cancel", "cancelled");
    Wait.until("the client to hang up", () -> origin.active() == 0);
    awaitPermit(origin);

    jvm.call("begin", Api.SEND, "interrupted", origin.url("/interrupted?hold=body"));
    origin.awaitRequest("/interrupted");
    assertThat(jvm.call("interrupt", "interrupted").text("interrupted"))
        .contains("InterruptedException");
    awaitPermit(origin);
  }

  @Test
  void returnsAfterAStreamOfLines() {
    assertThat(jvm.call("firstLine", origin.url("/?size=40")).number("line")).isEqualTo(40);
    awaitPermit(origin);
  }

  @Test
  void urlConnectionReturnsItAtTheHeadersIfTheBodyIsNeverAskedFor() {
    for (int status : new int[] {200, 404}) {
      jvm.call("statusOnly", origin.url("/?hold=body&status=" + status));
      assertThat(jvm.number("status")).isEqualTo(status);
      awaitPermit(origin);
    }
  }

  @Test
  void urlConnectionReturnsItOnDisconnect() {
    jvm.call("open", Api.URL_CONNECTION, origin.url("/?hold=body&size=8000000")).call("disconnect");
    awaitPermit(origin);
  }

  @ParameterizedTest
  @EnumSource
  void rejectionNamesTheOriginAndNothingElseOfTheUrl(Api api) {
    String secretive = origin.url("/s3cret?hold=body&token=s3cret").replace("//", "//ann:s3cret@");
    jvm.call("open", api, secretive);
    String type =
        api == Api.URL_CONNECTION
            ? "java.net.SocketTimeoutException"
            : "java.net.http.HttpTimeoutException";
    assertThat(fetch(api, secretive))
        .startsWith(type + ": Sluice:")
        .contains(origin.url(), "queue");
    jvm.await(
        "its alert",
        () ->
            jvm.alerts("SATURATED").stream()
                .anyMatch(alert -> alert.resource().equals(origin.url())));
    origin.release("/s3cret");
    jvm.call("readToEnd");
    assertThat(jvm.stdout() + jvm.stderr()).doesNotContain("s3cret");
  }

  private void assertResponse(Api api, String method, String path, String expected) {
    jvm.call("fetch", api, method, origin.url(path));
    assertThat(jvm.text("result")).as(method + " " + path).isEqualTo("ok");
    assertThat(jvm.text("response")).as(method + " " + path).isEqualTo(expected);
    awaitPermit(origin);
  }

  /** Every client of an origin shares its gate. */
  private void assertPermitIsOut() {
    for (Api api : Api.values()) {
      assertThat(fetch(api, origin.url("/refused"))).contains("Sluice:");
    }
    assertThat(origin.paths()).doesNotContain("/refused");
  }

  /** The probe ends in its own thread, so its permit is back when it returns. */
  private static void awaitPermit(Origin of) {
    jvm.await(
        "the permit of " + of.url(),
        () -> fetch(Api.URL_CONNECTION, of.url("/probe")).equals("ok"));
  }

  private static String fetch(Api api, String url) {
    return jvm.call("fetch", api, "GET", url).text("result");
  }

  private static String redirect(String target) {
    return "/?redirect=" + URLEncoder.encode(target, UTF_8);
  }
}
