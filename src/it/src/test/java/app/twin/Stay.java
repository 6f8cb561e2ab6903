package app.twin;

import app.twin.Workload.Pace;

/** One hold. Its end is told by the wall clock, which the program and its servers share. */
public record Stay(Pace pace, int millis, long notBefore, int bodyBytes) {
  /** Into how many statements or parts of a body a streamed hold is cut. */
  public static final int PIECES = 5;

  static final Stay BRIEF = new Stay(Pace.AT_SERVER, 5, 0, 100);

  public static Stay ofPath(String path) {
    String[] parts = path.split("/", -1);
    return new Stay(
        Pace.valueOf(parts[1]),
        Integer.parseInt(parts[2]),
        Long.parseLong(parts[3]),
        Integer.parseInt(parts[4]));
  }

  String path() {
    return "/" + pace + "/" + millis + "/" + notBefore + "/" + bodyBytes;
  }

  /** How long the hold lasts if it starts now. */
  public long millisFromNow() {
    return Math.max(millis, notBefore - System.currentTimeMillis());
  }
}
