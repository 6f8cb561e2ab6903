package dev.sluice.weave;

import java.lang.instrument.Instrumentation;
import java.util.Map;
import java.util.Set;

/** Opens packages of named modules, each to one of Sluice's own modules and to nothing else. */
public final class Modules {
  private final Instrumentation instrumentation;

  public Modules(Instrumentation instrumentation) {
    this.instrumentation = instrumentation;
  }

  /** Opens the package of a class to the agent's core. */
  public void openToAgent(Class<?> type) {
    Module module = type.getModule();
    Module agent = Modules.class.getModule();
    if (!module.isOpen(type.getPackageName(), agent)) {
      Map<String, Set<Module>> opens = Map.of(type.getPackageName(), Set.of(agent));
      instrumentation.redefineModule(module, Set.of(), Map.of(), opens, Set.of(), Map.of());
    }
  }

  /** Lets an adapter use the public classes of a package that its library keeps to itself. */
  void export(Class<?> type, Module adapter) {
    Module module = type.getModule();
    if (!module.isExported(type.getPackageName(), adapter)) {
      Map<String, Set<Module>> exports = Map.of(type.getPackageName(), Set.of(adapter));
      instrumentation.redefineModule(module, Set.of(), exports, Map.of(), Set.of(), Map.of());
    }
  }
}
