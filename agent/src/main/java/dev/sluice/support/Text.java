package dev.sluice.support;

/** Keeps other people's text from acting on a terminal or a log. */
public final class Text {
  private Text() {}

  /** Replaces what would start a new line, move the cursor or reorder the text. */
  public static String oneLine(String text) {
    char[] chars = text.toCharArray();
    for (int i = 0; i < chars.length; i++) {
      switch (Character.getType(chars[i])) {
        case Character.CONTROL,
            Character.FORMAT,
            Character.LINE_SEPARATOR,
            Character.PARAGRAPH_SEPARATOR ->
            chars[i] = '?';
        default -> {}
      }
    }
    return new String(chars);
  }

  /** As in "1 call" and "2 calls". */
  public static String count(long count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }
}
