package app.http;

/** The JDK's ways to make an HTTP call. */
public enum Api {
  SEND,
  SEND_ASYNC,
  URL_CONNECTION
}
