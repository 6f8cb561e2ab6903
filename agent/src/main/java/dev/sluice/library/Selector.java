package dev.sluice.library;

/**
 * Names members of a class.
 *
 * <ul>
 *   <li>{@code close} is every field or method of that name.
 *   <li>{@code getConnection(J)*} matches a method's name and descriptor, with {@code *} for any
 *       text. Use one in place of the package of a type that shading may move.
 *   <li>A leading {@code ?} marks a member that only some versions have.
 * </ul>
 */
public final class Selector {
  private final String pattern;
  private final boolean optional;
  private final String[] pieces;

  Selector(String text) {
    optional = text.startsWith("?");
    pattern = optional ? text.substring(1) : text;
    pieces = pattern.split("\\*", -1);
  }

  boolean isOptional() {
    return optional;
  }

  /** The member is the name, followed for a method by its descriptor. */
  public boolean matches(String name, String member) {
    if (pattern.equals(name)) {
      return true;
    }
    if (pieces.length == 1) {
      return pattern.equals(member);
    }
    int at = member.startsWith(pieces[0]) ? pieces[0].length() : -1;
    for (int i = 1; i < pieces.length - 1 && at >= 0; i++) {
      int found = member.indexOf(pieces[i], at);
      at = found < 0 ? -1 : found + pieces[i].length();
    }
    String last = pieces[pieces.length - 1];
    return at >= 0 && member.length() - last.length() >= at && member.endsWith(last);
  }

  @Override
  public String toString() {
    return pattern;
  }
}
