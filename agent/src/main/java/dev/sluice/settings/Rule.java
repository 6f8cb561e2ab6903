package dev.sluice.settings;

/** A rule that has a match. Rules sort strongest first: by length of match, then by name. */
record Rule(String name, Match match) implements Comparable<Rule> {
  @Override
  public int compareTo(Rule other) {
    int byLength = Integer.compare(other.match.length(), match.length());
    return byLength != 0 ? byLength : name.compareTo(other.name);
  }
}
