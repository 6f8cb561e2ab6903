package dev.sluice.it.harness;

import java.nio.file.Path;
import java.util.List;

/** A JDK that programs can be forked on. */
public record Jdk(int version, Path home) {
  /** The JDK that runs the build. */
  public static Jdk current() {
    return new Jdk(Runtime.version().feature(), Path.of(System.getProperty("java.home")));
  }

  /**
   * The JDK named by the environment variable {@code JDK<version>_HOME}; for {@link Full} tests.
   */
  public static Jdk of(int version) {
    if (current().version == version) {
      return current();
    }
    String variable = "JDK" + version + "_HOME";
    String home = System.getenv(variable);
    if (home == null) {
      throw new IllegalStateException("The profile 'full' needs " + variable + "; .ci/run sets it");
    }
    return new Jdk(version, Path.of(home));
  }

  /** 17 and 25 in the profile {@code full}, otherwise the current one. */
  public static List<Jdk> all() {
    return Boolean.getBoolean("it.full") ? List.of(of(17), of(25)) : List.of(current());
  }

  /** The path of a program such as {@code java} or {@code keytool}. */
  public String tool(String name) {
    return home.resolve("bin").resolve(name).toString();
  }

  @Override
  public String toString() {
    return "JDK " + version;
  }
}
