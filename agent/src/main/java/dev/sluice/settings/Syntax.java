package dev.sluice.settings;

import java.util.Collections;
import java.util.Locale;
import java.util.Set;
import java.util.StringTokenizer;
import java.util.TreeSet;

/** The forms that values take. */
enum Syntax {
  /** A {@code String}. */
  PATH("the path of a file"),
  /** A {@link Mode}. */
  MODE("enforce, observe or off"),
  /** A {@code Boolean}. */
  BOOLEAN("true or false"),
  /** A {@code Set} of lower-case names. */
  NAMES("none, or names separated by commas, such as okhttp,c3p0"),
  /** An {@code Integer}. */
  LIMIT("auto, off, or a whole number from 1 to 2147483647"),
  /** An {@code Integer}. */
  COUNT_FROM_ONE("auto, or a whole number from 1 to 2147483647"),
  /** An {@code Integer}. */
  COUNT_FROM_ZERO("auto, or a whole number from 0 to 2147483647"),
  /** A {@code Long} of nanoseconds. */
  WAIT("auto, forever, or a duration such as 0, 250ms, 10s or PT2M"),
  /** A {@code Long} of nanoseconds. */
  AGE("off, or a duration above 0 such as 250ms, 60s or PT2M"),
  /** A {@link Match}. */
  MATCH("a resource name such as pool:orders, jdbc:postgresql://db/shop or https://*.example.com");

  private final String expected;

  Syntax(String expected) {
    this.expected = expected;
  }

  /** Parses text that is neither empty nor padded. */
  Object parse(String text) throws BadValue {
    String word = text.toLowerCase(Locale.ROOT);
    return switch (this) {
      case PATH -> path(text);
      case MODE -> mode(word);
      case BOOLEAN -> bool(word);
      case NAMES -> names(word);
      case LIMIT -> word.equals("off") ? Policy.UNLIMITED : count(word, 1);
      case COUNT_FROM_ONE -> count(word, 1);
      case COUNT_FROM_ZERO -> count(word, 0);
      case WAIT -> waitNanos(word);
      case AGE -> ageNanos(word);
      case MATCH -> Match.parse(text);
    };
  }

  BadValue refusal() {
    return new BadValue("expected " + expected);
  }

  BadValue refusal(String cause) {
    return new BadValue(cause + "; expected " + expected);
  }

  private String path(String text) throws BadValue {
    // The path is shown in messages, and a URL may carry credentials.
    if (text.contains("://")) {
      throw refusal("a URL cannot be read");
    }
    return text;
  }

  private Mode mode(String word) throws BadValue {
    for (Mode mode : Mode.values()) {
      if (mode.name().equalsIgnoreCase(word)) {
        return mode;
      }
    }
    throw refusal();
  }

  private boolean bool(String word) throws BadValue {
    if (!word.equals("true") && !word.equals("false")) {
      throw refusal();
    }
    return word.equals("true");
  }

  private Set<String> names(String words) throws BadValue {
    if (words.equals("none")) {
      return Set.of();
    }
    Set<String> names = new TreeSet<>();
    for (StringTokenizer tokens = new StringTokenizer(words, ", \t"); tokens.hasMoreTokens(); ) {
      String name = tokens.nextToken();
      if (!Text.isName(name)) {
        throw refusal();
      }
      names.add(name);
    }
    return Collections.unmodifiableSet(names);
  }

  private int count(String word, int least) throws BadValue {
    if (word.equals("auto")) {
      return Policy.AUTO;
    }
    int count;
    try {
      count = Integer.parseInt(word);
    } catch (NumberFormatException e) {
      throw refusal();
    }
    if (count < least) {
      throw refusal();
    }
    return count;
  }

  private long waitNanos(String word) throws BadValue {
    if (word.equals("auto")) {
      return Policy.AUTO;
    }
    return word.equals("forever") ? Policy.FOREVER : Durations.nanos(word, this);
  }

  private long ageNanos(String word) throws BadValue {
    long nanos = word.equals("off") ? Policy.FOREVER : Durations.nanos(word, this);
    // Pools read 0 as "never"; taken at its word here, it would report every call.
    if (nanos == 0) {
      throw refusal();
    }
    return nanos;
  }
}
