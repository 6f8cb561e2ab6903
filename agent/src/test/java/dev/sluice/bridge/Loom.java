package dev.sluice.bridge;

import dev.sluice.library.Plan;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.function.BiFunction;

/** Weaves class files and defines them, so that the JVM verifies and runs the result. */
final class Loom extends ClassLoader {
  /** A JVM can have only one. */
  private static final Bridge BRIDGE = new Bridge();

  private final Plan.Type plan;
  private final IdentityHashMap<BiFunction<?, ?, ?>, Integer> numbers = new IdentityHashMap<>();

  Loom(Plan.Type plan) {
    super(Loom.class.getClassLoader());
    this.plan = plan;
    for (Plan.Site site : plan.sites()) {
      for (BiFunction<?, ?, ?> hook : Arrays.asList(site.before(), site.around(), site.after())) {
        if (hook != null) {
          numbers.put(hook, BRIDGE.add(hook));
        }
      }
    }
  }

  static byte[] fileOf(String name) throws IOException {
    try (InputStream in = getSystemResourceAsStream(name.replace('.', '/') + ".class")) {
      return in.readAllBytes();
    }
  }

  byte[] weave(byte[] file) {
    return Weaver.weave(file, plan.sites(), numbers);
  }

  Class<?> define(byte[] file) {
    byte[] woven = weave(file);
    return defineClass(null, woven, 0, woven.length);
  }
}
