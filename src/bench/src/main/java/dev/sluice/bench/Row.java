package dev.sluice.bench;

import java.util.Locale;

/**
 * One of Sluice's figures beside a peer's from the same run. Lower is better in every row.
 *
 * @param goal the highest ratio of the two that counts as reached; NaN for a row that only informs
 */
record Row(String work, String unit, double sluice, String peerName, double peer, double goal) {
  static final double NO_GOAL = Double.NaN;

  double ratio() {
    return sluice / peer;
  }

  boolean hasGoal() {
    return !Double.isNaN(goal);
  }

  String markdown() {
    String verdict =
        hasGoal() ? number(goal) + (ratio() <= goal ? ", reached" : ", **missed**") : "";
    return String.join(
        " | ",
        "| " + work,
        number(sluice) + " " + unit,
        peerName + ": " + number(peer) + " " + unit,
        ratioText(),
        verdict + " |");
  }

  /** Near 1, two decimals could not tell a goal that is reached from one that is missed. */
  String ratioText() {
    return Math.abs(ratio() - 1) < 0.1
        ? String.format(Locale.ROOT, "%.3f", ratio())
        : number(ratio());
  }

  static String number(double value) {
    return String.format(
        Locale.ROOT,
        value >= 100 ? "%,.0f" : value >= 10 ? "%.1f" : value >= 0.1 ? "%.2f" : "%.3f",
        value);
  }
}
