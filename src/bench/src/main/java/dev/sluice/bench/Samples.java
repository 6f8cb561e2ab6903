package dev.sluice.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Repeated readings of one figure. */
final class Samples {
  private final List<Double> values = new ArrayList<>();

  void add(double value) {
    values.add(value);
  }

  double median() {
    List<Double> sorted = values.stream().sorted().toList();
    return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
  }

  /** Shows the spread behind a row: the median, and each reading in the order it was taken. */
  void print(String what) {
    List<String> readings = values.stream().map(Samples::text).toList();
    System.err.println("  " + text(median()) + " " + what + ": " + String.join(" ", readings));
  }

  private static String text(double value) {
    return String.format(Locale.ROOT, "%.1f", value);
  }
}
