package dev.sluice.stress;

import java.util.regex.Pattern;

/** What must hold of any text that Sluice makes from its input. */
public final class Outputs {
  /** A fuzzer learns any string that is searched for, so its own text is rid of this character. */
  private static final char MARK = '7';

  /** Planted in the input. Digits, since those pass for a port as well as for a name. */
  public static final String SECRET = "47771";

  private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");

  private Outputs() {}

  public static String withoutSecret(String fuzz) {
    return fuzz.replace(MARK, '8');
  }

  public static void check(String input, String output) {
    if (output.contains(SECRET) || UNPRINTABLE.matcher(output).find()) {
      throw new AssertionError("<" + input + "> gave <" + output + ">");
    }
  }
}
