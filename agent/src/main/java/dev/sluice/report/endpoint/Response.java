package dev.sluice.report.endpoint;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;

/** An answer, with the headers that keep other sites from reading, framing or scripting it. */
final class Response {
  private static final String COMMON_HEADERS =
      """
      Allow: GET, HEAD\r
      Cache-Control: no-store\r
      Connection: close\r
      Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; \
      img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; \
      frame-ancestors 'none'; require-trusted-types-for 'script'\r
      Cross-Origin-Resource-Policy: same-origin\r
      Referrer-Policy: no-referrer\r
      X-Content-Type-Options: nosniff\r
      \r
      """;

  private final String status;
  private final String type;
  private final byte[] body;

  private Response(String status, String type, byte[] body) {
    this.status = status;
    this.type = type;
    this.body = body;
  }

  static Response ok(String type, byte[] body) {
    return new Response("200 OK", type, body);
  }

  /** The explanation is fixed text: nothing from a request is ever echoed. */
  static Response error(String status, String explanation) {
    return new Response(
        status, "text/plain; charset=utf-8", (explanation + "\n").getBytes(US_ASCII));
  }

  ByteBuffer encode(boolean withBody) {
    byte[] head =
        ("HTTP/1.1 "
                + status
                + "\r\nContent-Type: "
                + type
                + "\r\nContent-Length: "
                + body.length
                + "\r\n"
                + COMMON_HEADERS)
            .getBytes(US_ASCII);
    int length = withBody ? body.length : 0;
    return ByteBuffer.allocate(head.length + length).put(head).put(body, 0, length).flip();
  }
}
