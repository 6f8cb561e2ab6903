package dev.sluice.jdbc;

import dev.sluice.library.Library;
import dev.sluice.library.Plan;
import dev.sluice.resource.Resources;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Every {@code java.sql.Driver} that is not in the table {@link Driver}. Their names cannot be
 * known, so the plan's two types stand for roles.
 */
public final class OtherDrivers implements Library {
  /** Applied to each driver as it loads. */
  public static final String DRIVER = "driver";

  /** Applied to the class of a connection once a driver has returned one. */
  public static final String CONNECTION = "connection";

  private volatile @Nullable Predicate<Class<?>> weaver;

  /** The weaver applies {@link #CONNECTION} to a loaded class, and says whether it could. */
  public void weaveWith(Predicate<Class<?>> weaver) {
    this.weaver = weaver;
  }

  /** Whether a class belongs to a driver in the table, even one that is skipped or disabled. */
  public static boolean isKnown(String className) {
    for (Driver driver : Driver.values()) {
      for (String name : driver.classes()) {
        if (className.endsWith("." + name)) {
          return true;
        }
      }
    }
    return false;
  }

  @Override
  public String id() {
    return "other-drivers";
  }

  @Override
  public String root() {
    return "";
  }

  @Override
  public List<String> classes() {
    return List.of();
  }

  @Override
  public void plan(Plan plan, Resources resources) {
    new OtherDriverHooks(resources, this::weave).plan(plan);
  }

  private boolean weave(Class<?> type) {
    Predicate<Class<?>> known = weaver;
    return known != null && known.test(type);
  }
}
