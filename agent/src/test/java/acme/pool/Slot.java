package acme.pool;

/** A class that no adapter can name. */
final class Slot {
  private int uses;

  int use() {
    return ++uses;
  }
}
