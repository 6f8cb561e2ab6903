package dev.sluice.boot;

import dev.sluice.library.Library;
import dev.sluice.support.Faults;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Picks out the classes to weave by name, at the cost of one hash look-up for every other class. A
 * name matches by its ending, so that a shaded copy of a library is found too.
 */
final class Transformer implements ClassFileTransformer {
  /** Agents that carry copies of the same libraries for their own traffic. */
  private static final List<String> OTHER_AGENTS =
      List.of(
          "io.opentelemetry.javaagent.",
          "co.elastic.apm.",
          "datadog.",
          "com.datadog.",
          "com.newrelic.",
          "com.dynatrace.",
          "com.microsoft.applicationinsights.agent.");

  private record Candidate(Library library, String relativeName) {}

  private final Map<String, List<Candidate>> bySimpleName = new HashMap<>();
  private final Engine.Starter starter;

  Transformer(List<Library> libraries, Engine.Starter starter) {
    this.starter = starter;
    for (Library library : libraries) {
      for (String name : library.classes()) {
        bySimpleName.putIfAbsent(simpleName(name), new ArrayList<>());
        candidates(name).add(new Candidate(library, name));
      }
    }
  }

  /** Weaves what is loaded from now on, and what another agent or an AOT cache loaded earlier. */
  void install(Instrumentation instrumentation) {
    instrumentation.addTransformer(this, true);
    Map<Library, List<Class<?>>> loaded = new HashMap<>();
    for (Class<?> type : instrumentation.getAllLoadedClasses()) {
      Library library = libraryOf(type);
      if (library != null && instrumentation.isModifiableClass(type)) {
        List<Class<?>> types = loaded.getOrDefault(library, new ArrayList<>());
        types.add(type);
        loaded.put(library, types);
      }
    }
    // A library changes in one step: a live one must not take permits before it can return them.
    for (List<Class<?>> types : loaded.values()) {
      try {
        instrumentation.retransformClasses(types.toArray(new Class<?>[0]));
      } catch (UnmodifiableClassException | LinkageError fault) {
        Faults.report(fault);
      }
    }
  }

  @Override
  public byte @Nullable [] transform(
      Module module,
      @Nullable ClassLoader loader,
      @Nullable String internalName,
      @Nullable Class<?> redefined,
      @Nullable ProtectionDomain domain,
      byte[] original) {
    if (internalName == null) {
      return null;
    }
    try {
      return candidates(internalName).isEmpty() || isAgents(loader)
          ? null
          : weaveByName(module, internalName.replace('/', '.'), original);
    } catch (Throwable fault) {
      Faults.report(fault); // The JVM would drop it silently.
      return null;
    }
  }

  private byte @Nullable [] weaveByName(Module module, String name, byte[] original) {
    for (Candidate candidate : candidates(name)) {
      String root = rootOf(name, candidate);
      byte[] woven =
          root == null
              ? null
              : starter
                  .engine()
                  .installation(candidate.library)
                  .weave(module, root, candidate.relativeName, original);
      if (woven != null) {
        return woven;
      }
    }
    return null;
  }

  private @Nullable Library libraryOf(Class<?> loaded) {
    for (Candidate candidate : candidates(loaded.getName())) {
      if (rootOf(loaded.getName(), candidate) != null) {
        return candidate.library;
      }
    }
    return null;
  }

  private List<Candidate> candidates(String name) {
    return bySimpleName.getOrDefault(simpleName(name), List.of());
  }

  private static @Nullable String rootOf(String name, Candidate candidate) {
    return name.endsWith("." + candidate.relativeName) && !isAgents(name)
        ? name.substring(0, name.length() - candidate.relativeName.length())
        : null;
  }

  private static boolean isAgents(@Nullable ClassLoader loader) {
    return loader != null
        && (loader == Transformer.class.getClassLoader() || isAgents(loader.getClass().getName()));
  }

  private static boolean isAgents(String className) {
    for (String agent : OTHER_AGENTS) {
      if (className.startsWith(agent)) {
        return true;
      }
    }
    return false;
  }

  private static String simpleName(String name) {
    return name.substring(Math.max(name.lastIndexOf('/'), name.lastIndexOf('.')) + 1);
  }
}
