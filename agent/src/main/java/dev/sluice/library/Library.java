package dev.sluice.library;

import dev.sluice.resource.Resources;
import java.util.List;

/**
 * The adapter for one pool, driver or client.
 *
 * <p>Every adapter is made at start-up, so making one, and all but {@link #plan}, must do next to
 * nothing. Adapters reach a library's objects through {@link Member}, never by its types, so one
 * adapter serves every version, class loader and relocated copy.
 */
public interface Library {
  /** As written in {@code sluice.libraries.disabled}. */
  String id();

  /** The start of the library's class names, with its final dot: the part that shading replaces. */
  String root();

  /** The classes to weave, relative to the root. */
  List<String> classes();

  /**
   * Says what the library must have and where the hooks go. Called once, when the first of its
   * classes is loaded. A copy that lacks anything required is skipped whole.
   */
  void plan(Plan plan, Resources resources);
}
