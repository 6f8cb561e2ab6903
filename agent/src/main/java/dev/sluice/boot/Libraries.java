package dev.sluice.boot;

import dev.sluice.library.Library;
import java.util.ArrayList;
import java.util.List;

/** The one list of adapters. */
final class Libraries {
  private Libraries() {}

  static List<Library> all() {
    List<Library> all = new ArrayList<>();

    return all;
  }
}
