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
import dev.sluice.support.Lazy;
import java.io.IOException;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** A library that has turned up in the process: its plan, its hooks, and which copies of it fit. */
final class Installation {
  private static final Object BOOT_LOADER = new Object();

  private final Library library;
  private final Resources resources;
  private final Bridge bridge;
  private final Plan plan = new Plan();

  /** By class loader, then by the root package of the copy. */
  private final IdentityTable<Map<String, Copy>> copies = new IdentityTable<>();

  /** For the classes that are woven by their role, and belong to no known copy. */
  private final Lazy<Copy> unnamed = new Lazy<>(Copy::new);

  private final AtomicInteger guardedCopies = new AtomicInteger();
  private volatile @Nullable String whySkipped;

  Installation(Library library, Resources resources, Bridge bridge) {
    this.library = library;
    this.resources = resources;
    this.bridge = bridge;
    library.plan(plan, resources);
  }

  /** Returns null to leave the class as it is. */
  byte @Nullable [] weave(Module module, String root, String relativeName, byte[] original) {
    Plan.Type type = plan.find(relativeName);
    Copy copy = type == null ? null : copyOf(module, root);
    if (type == null || copy == null || !copy.isOn()) {
      return null;
    }
    try {
      return copy.weave(type, original);
    } catch (Throwable fault) {
      copy.switchOff();
      Faults.report(fault);
      skip(root + relativeName + " could not be woven");
      return null;
    }
  }

  /** Applies the plan for a type to a class, whatever its name and with no check that it fits. */
  byte[] weaveAs(String typeName, byte[] original) {
    Copy copy = unnamed.get();
    copy.switchOn();
    return copy.weave(Objects.requireNonNull(plan.find(typeName)), original);
  }

  /** Two entries where one copy of the library fits and another does not. */
  List<LibraryStatus> statuses() {
    List<LibraryStatus> statuses = new ArrayList<>();
    if (guardedCopies.get() > 0) {
      statuses.add(new LibraryStatus(library.id(), LibraryStatus.State.GUARDED, null));
    }
    String why = whySkipped;
    if (why != null) {
      statuses.add(new LibraryStatus(library.id(), LibraryStatus.State.SKIPPED, why));
    }
    return statuses;
  }

  private void skip(String why) {
    whySkipped = why;
    Console.say("skipped " + library.id() + ": " + why);
  }

  private Copy copyOf(Module module, String root) {
    Object loader = Objects.requireNonNullElse(module.getClassLoader(), BOOT_LOADER);
    Map<String, Copy> known = copies.getOrMake(loader, ConcurrentHashMap::new);
    Copy copy = known.get(root);
    if (copy != null) {
      return copy;
    }
    // Outside any lock, since the probe calls the application's class loader.
    String misfit = whyItDoesNotFit(module, root);
    synchronized (known) {
      copy = known.get(root);
      if (copy == null) {
        copy = newCopy(root, misfit);
        known.put(root, copy);
      }
      return copy;
    }
  }

  private @Nullable String whyItDoesNotFit(Module module, String root) {
    try {
      String missing = Probe.findMissing(plan, root, module);
      return missing == null ? null : "this version has no " + missing;
    } catch (IOException | RuntimeException | LinkageError unreadable) {
      // A stopped web application's loader throws. Nothing of this copy has been woven yet.
      return "the class files of one copy could not be read ("
          + unreadable.getClass().getName()
          + ")";
    }
  }

  private Copy newCopy(String root, @Nullable String misfit) {
    Copy copy = new Copy();
    if (misfit == null) {
      copy.switchOn();
      plan.types().forEach(type -> Frames.addLibraryPackage(topPackage(root, type.name())));
    } else if (root.equals(library.root())) {
      // Under any other root, it is far more likely an unrelated class with a similar name.
      skip(misfit);
    }
    return copy;
  }

  /** A shaded copy may share its root with the application, so its own packages are used. */
  private String topPackage(String root, String relativeName) {
    boolean ownRoot = root.equals(library.root()) && root.indexOf('.') < root.length() - 1;
    int dot = relativeName.indexOf('.');
    return ownRoot ? root : root + (dot < 0 ? relativeName : relativeName.substring(0, dot + 1));
  }

  /**
   * One copy of the library. It calls the shared hooks by numbers of its own, to be silenced alone.
   */
  private final class Copy {
    private final IdentityHashMap<BiFunction<?, ?, ?>, Integer> numbers = new IdentityHashMap<>();
    private volatile boolean on;

    boolean isOn() {
      return on;
    }

    synchronized void switchOn() {
      if (!on) {
        for (Plan.Type type : plan.types()) {
          for (Plan.Site site : type.sites()) {
            number(site.before());
            number(site.around());
            number(site.after());
          }
        }
        on = true;
        guardedCopies.incrementAndGet();
      }
    }

    byte[] weave(Plan.Type type, byte[] original) {
      return Weaver.weave(original, type.sites(), numbers);
    }

    /**
     * Half a library is worse than none: permits could be taken and never returned. Open calls are
     * doubted before their releases go unseen, and again for those that began meanwhile.
     */
    synchronized void switchOff() {
      if (on) {
        on = false;
        guardedCopies.decrementAndGet();
        numbers.values().forEach(bridge::silence);
      }
    }

    private void number(@Nullable BiFunction<?, ?, ?> hook) {
      if (hook != null && !numbers.containsKey(hook)) {
        numbers.put(hook, bridge.add(hook));
      }
    }
  }
}
