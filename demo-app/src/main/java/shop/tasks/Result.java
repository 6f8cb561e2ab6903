package shop.tasks;

import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * How one run of a shape went.
 *
 * @param peak the most calls in progress at the backend; empty when another process owns it
 * @param error the commonest failure, on one line; empty when nothing failed
 */
public record Result(long failed, long total, OptionalInt peak, long millis, String error) {
  private static final Pattern LINE =
      Pattern.compile("failed=(\\d+) total=(\\d+)(?: peak=(\\d+))? millis=(\\d+)(?: error=(.*))?");

  public Result withPeak(int measured) {
    return new Result(failed, total, OptionalInt.of(measured), millis, error);
  }

  public String toLine() {
    return ("failed=" + failed + " total=" + total)
        + (peak.isPresent() ? " peak=" + peak.getAsInt() : "")
        + (" millis=" + millis)
        + (error.isEmpty() ? "" : " error=" + error);
  }

  /** Reads what {@link #toLine} wrote; empty for any other line. */
  public static Optional<Result> fromLine(String line) {
    Matcher fields = LINE.matcher(line);
    if (!fields.matches()) {
      return Optional.empty();
    }
    return Optional.of(
        new Result(
            Long.parseLong(fields.group(1)),
            Long.parseLong(fields.group(2)),
            fields.group(3) == null
                ? OptionalInt.empty()
                : OptionalInt.of(Integer.parseInt(fields.group(3))),
            Long.parseLong(fields.group(4)),
            fields.group(5) == null ? "" : fields.group(5)));
  }
}
