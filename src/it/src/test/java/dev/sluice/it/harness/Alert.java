package dev.sluice.it.harness;

import java.util.List;
import java.util.regex.Pattern;

/** One alert from standard error; {@code text} is its first line and the indented ones below. */
public record Alert(String kind, String resource, String text) {
  private static final Pattern ALERT =
      Pattern.compile(
          "^\\[sluice] ([A-Z]{3,}) (\\S+?):?(?: .*)?$(?:\\R[ \\t].*)*", Pattern.MULTILINE);
  private static final Pattern FRAME =
      Pattern.compile("([\\w$]+\\.)+[\\w$<>]+\\([\\w$]+\\.java:\\d+\\)");

  static List<Alert> parse(String stderr) {
    return ALERT
        .matcher(stderr)
        .results()
        .map(m -> new Alert(m.group(1), m.group(2), m.group()))
        .toList();
  }

  /** The stack frames shown, in order, each as {@code app.Orders.load(Orders.java:12)}. */
  public List<String> frames() {
    return FRAME.matcher(text).results().map(m -> m.group()).toList();
  }
}
