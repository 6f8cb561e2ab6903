package dev.sluice.bench;

import java.util.ArrayList;
import java.util.List;

/** Repeated readings of one figure. */
final class Samples {
  private final List<Double> values = new ArrayList<>();

  void add(double value) {
    values.add(value);
  }

  double median() {
    values.sort(null);
    return (values.get((values.size() - 1) / 2) + values.get(values.size() / 2)) / 2;
  }
}
