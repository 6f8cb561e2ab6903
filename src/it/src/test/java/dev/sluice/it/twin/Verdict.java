package dev.sluice.it.twin;

/**
 * How one seed went.
 *
 * @param findings in a few words; empty if the twins agree
 * @param evidence both outcomes, or why there are none
 */
record Verdict(long seed, String findings, String evidence) {
  boolean agrees() {
    return findings.isEmpty();
  }

  @Override
  public String toString() {
    return "Seed %d: %s%n    %s%n%s%n    repeat:  src/stress/run twins 1 %d%n"
        .formatted(
            seed,
            agrees() ? "agreed" : findings,
            Words.of(Generator.workload(seed)),
            evidence,
            seed);
  }
}
