package dev.sluice.guard.connect;

import static org.assertj.core.api.Assertions.fail;

import java.util.List;
import java.util.Random;

/** Unescaped passwords whose every letter and digit can be recognised in a name. */
final class Passwords {
  private static final String PUNCTUATION = "@@::///???;;,,===&()[]{}#%\\\"' \n.-";
  private static final List<String> WORDS = List.of("zq", "77", "7777", "zq77");

  /** What parts the pieces of a URL, in order. */
  private static final List<String> URL_LIKE = List.of("@", ")", ",", ":", "/", "?", ";", "=");

  private Passwords() {}

  /** Half are random. The others imitate the rest of a URL, which chance would seldom do. */
  static String next(Random random) {
    StringBuilder password = new StringBuilder();
    if (random.nextBoolean()) {
      for (int pieces = 1 + random.nextInt(8); pieces > 0; pieces--) {
        password.append(
            random.nextBoolean()
                ? word(random)
                : PUNCTUATION.charAt(random.nextInt(PUNCTUATION.length())));
      }
      return password.toString();
    }
    password.append(word(random));
    for (String mark : URL_LIKE) {
      if (random.nextBoolean()) {
        password.append(mark).append(random.nextInt(4) == 0 ? "" : word(random));
      }
    }
    return password.toString();
  }

  static void assertHidden(String shown, String source) {
    if (shown.contains("zq") || shown.contains("77")) {
      fail("%s shows part of the password in %s", shown, source);
    }
  }

  private static String word(Random random) {
    return WORDS.get(random.nextInt(WORDS.size()));
  }
}
