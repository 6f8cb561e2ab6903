package dev.sluice.boot;

import dev.sluice.alert.Console;
import dev.sluice.alert.Frames;
import dev.sluice.bridge.Bridge;
import dev.sluice.bridge.Weaver;
import dev.sluice.library.Library;
import dev.sluice.library.Plan;
import dev.sluice.report.status.LibraryStatus;
import dev.sluice.resource.Resources;
import dev.sluice.support.Faults;
import dev.sluice.support.IdentityTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** A library that has turned up in the process: its plan, its hooks, and which copies of it fit. */
final class Installation {
  private static final Object BOOT_LOADER = new Object();

  private final Library library;
  private final Bridge bridge;
  private final Plan plan = new Plan();
  private final IdentityHashMap<BiFunction<?, ?, ?>, Integer> hookNumbers = new IdentityHashMap<>();

  /** By class loader, then by the root package of the copy. */
  private final IdentityTable<Map<String, Boolean>> fits = new IdentityTable<>();

  private volatile boolean guarded;
  private volatile boolean silenced;
  private volatile @Nullable String whySkipped;

  Installation(Library library, Resources resources, Bridge bridge) {
    this.library = library;
    this.bridge = bridge;
    library.plan(plan, resources);
    for (Plan.Type type : plan.types()) {
      for (Plan.Site site : type.sites()) {
        number(site.before());
        number(site.around());
        number(site.after());
      }
    }
  }

  /** Returns null to leave the class as it is. */
  byte @Nullable [] weave(Module module, String root, String relativeName, byte[] original) {
    try {
      Plan.Type type = plan.find(relativeName);
      if (type == null || !fits(module, root)) {
        return null;
      }
      return weaveAs(relativeName, original);
    } catch (Throwable fault) {
      // Half a library is worse than none: permits could be taken and never returned.
      hookNumbers.values().forEach(bridge::silence);
      Faults.report(fault);
      silenced = true;
      skip(root + relativeName + " could not be woven");
      return null;
    }
  }

  /** Applies the plan for a type to a class, whatever its name and with no check that it fits. */
  byte[] weaveAs(String typeName, byte[] original) {
    guarded = true;
    return Weaver.weave(original, Objects.requireNonNull(plan.find(typeName)).sites(), hookNumbers);
  }

  /** Two entries where one copy of the library fits and another does not. */
  List<LibraryStatus> statuses() {
    List<LibraryStatus> statuses = new ArrayList<>();
    if (guarded && !silenced) {
      statuses.add(new LibraryStatus(library.id(), LibraryStatus.State.GUARDED, null));
    }
    String why = whySkipped;
    if (why != null) {
      statuses.add(new LibraryStatus(library.id(), LibraryStatus.State.SKIPPED, why));
    }
    return statuses;
  }

  private void number(@Nullable BiFunction<?, ?, ?> hook) {
    if (hook != null && !hookNumbers.containsKey(hook)) {
      hookNumbers.put(hook, bridge.add(hook));
    }
  }

  private void skip(String why) {
    whySkipped = why;
    Console.say("skipped " + library.id() + ": " + why);
  }

  private boolean fits(Module module, String root) throws IOException {
    Object loader = Objects.requireNonNullElse(module.getClassLoader(), BOOT_LOADER);
    Map<String, Boolean> known = fits.getOrMake(loader, ConcurrentHashMap::new);
    Boolean verdict = known.get(root);
    if (verdict != null) {
      return verdict;
    }
    // Outside any lock, since the probe calls the application's class loader.
    String missing = Probe.findMissing(plan, root, module);
    boolean first = known.putIfAbsent(root, missing == null) == null;
    if (missing == null) {
      guarded = true;
      plan.types().forEach(type -> Frames.addLibraryPackage(topPackage(root, type.name())));
    } else if (first && root.equals(library.root())) {
      // Under any other root, it is far more likely an unrelated class with a similar name.
      skip("this version has no " + missing);
    }
    return missing == null;
  }

  /** A shaded copy may share its root with the application, so its own packages are used. */
  private String topPackage(String root, String relativeName) {
    boolean ownRoot = root.equals(library.root()) && root.indexOf('.') < root.length() - 1;
    int dot = relativeName.indexOf('.');
    return ownRoot ? root : root + (dot < 0 ? relativeName : relativeName.substring(0, dot + 1));
  }
}
