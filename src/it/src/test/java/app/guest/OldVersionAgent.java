package app.guest;

/** Makes the JVM claim the Java version given as its argument. */
public final class OldVersionAgent {
  private OldVersionAgent() {}

  public static void premain(String version) {
    System.setProperty("java.specification.version", version);
  }
}
