package shop.compare;

import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import shop.shapes.Shape;
import shop.tasks.Result;

/** The side-by-side table, and under it what the failures were. */
final class Table {
  private static final String LINE = "%-13s  %-5s | %-27s | %s%n";
  private static final String CELLS = "%11s  %5s  %7s";

  record Row(Shape shape, Result without, Result with) {}

  private Table() {}

  static String render(List<Row> rows) {
    String headings = CELLS.formatted("failed", "peak", "time");
    StringBuilder text = new StringBuilder();
    text.append(LINE.formatted("", "", "without the agent", "with the agent"));
    text.append(LINE.formatted("shape", "calls", headings, headings));
    text.append("-".repeat(21) + "+" + "-".repeat(29) + "+" + "-".repeat(28) + "\n");
    for (Row row : rows) {
      String calls = row.shape().usesHttp() ? "HTTP" : "JDBC";
      text.append(LINE.formatted(row.shape(), calls, cells(row.without()), cells(row.with())));
    }
    text.append("\npeak: most calls in progress at once, counted by the database or the server.\n");
    text.append("time: until every task has ended. A task that fails may end sooner.\n");
    text.append(errors("without", rows, Row::without));
    text.append(errors("with", rows, Row::with));
    return text.toString();
  }

  private static String cells(Result result) {
    return CELLS.formatted(
        result.failed() + "/" + result.total(),
        result.peak().orElseThrow(),
        String.format(Locale.ROOT, "%.1f s", result.millis() / 1000.0));
  }

  private static String errors(String side, List<Row> rows, Function<Row, Result> column) {
    StringBuilder lines = new StringBuilder();
    for (Row row : rows) {
      Result result = column.apply(row);
      if (result.failed() > 0) {
        lines.append("  %-13s  %s%n".formatted(row.shape(), result.error()));
      }
    }
    return lines.isEmpty() ? "" : "\nCommonest failure " + side + " the agent:\n" + lines;
  }
}
