package dev.sluice.bench;

import java.util.List;
import java.util.Locale;

/** Draws each row that has a goal as a bar, scaled so that every goal falls on one line. */
final class Chart {
  private static final int ROW_HEIGHT = 26;
  private static final int BARS_X = 400;
  private static final int GOAL_WIDTH = 160;
  private static final double LONGEST_BAR = 2.2;

  private Chart() {}

  static String svg(List<Row> all) {
    List<Row> rows = all.stream().filter(Row::hasGoal).toList();
    int height = ROW_HEIGHT * (rows.size() + 2);
    StringBuilder svg = new StringBuilder();
    add(
        svg,
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 960 %d' font-family='sans-serif' font-size='13'>",
        height);
    add(svg, "<rect width='960' height='%d' fill='white'/>", height);
    add(
        svg,
        "<text x='%d' y='18' text-anchor='middle'>goal (shorter is better)</text>",
        BARS_X + GOAL_WIDTH);
    for (int i = 0; i < rows.size(); i++) {
      Row row = rows.get(i);
      int y = ROW_HEIGHT * (i + 1) + 4;
      double width = GOAL_WIDTH * Math.min(LONGEST_BAR, row.ratio() / row.goal());
      add(svg, "<text x='%d' y='%d' text-anchor='end'>%s</text>", BARS_X - 8, y + 14, row.work());
      add(
          svg,
          "<rect x='%d' y='%d' width='%.0f' height='18' fill='%s'/>",
          BARS_X,
          y,
          width,
          row.ratio() <= row.goal() ? "#2b7a78" : "#c8553d");
      add(
          svg,
          "<text x='%.0f' y='%d'>%s× %s</text>",
          BARS_X + Math.max(width, GOAL_WIDTH) + 8,
          y + 14,
          row.ratioText(),
          row.peerName());
    }
    add(svg, "<path d='M%d 24V%d' stroke='black'/></svg>", BARS_X + GOAL_WIDTH, height - 16);
    return svg.toString();
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private static void add(StringBuilder svg, String format, Object... values) {
    svg.append(String.format(Locale.ROOT, format, values)).append('\n');
  }
}
