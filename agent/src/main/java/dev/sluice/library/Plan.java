package dev.sluice.library;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What an adapter needs of a library's classes, and where its hooks go. See {@link Selector} for
 * how members are named. A method takes the first hook that selects it, and no other.
 */
public final class Plan {
  /** Some methods, and the hooks that they call: {@code after} alone, or any of the others. */
  public record Site(
      Hook.@Nullable Before before,
      Hook.@Nullable Around around,
      Hook.@Nullable After after,
      List<Selector> methods) {}

  private final Map<String, Type> types = new LinkedHashMap<>();

  /** A class, relative to the library's root, that every supported version has. */
  public Type type(String name) {
    return add(name, true);
  }

  /** A class that only some versions have. Where it exists, it must fit. */
  public Type optionalType(String name) {
    return add(name, false);
  }

  public Collection<Type> types() {
    return types.values();
  }

  public @Nullable Type find(String name) {
    return types.get(name);
  }

  private Type add(String name, boolean required) {
    return types.computeIfAbsent(name, absent -> new Type(name, required));
  }

  /** The plan for one class. It concerns only the members that the class itself declares. */
  public static final class Type {
    private final String name;
    private final boolean required;
    private final List<Selector> requiredMembers = new ArrayList<>();
    private final List<Site> sites = new ArrayList<>();

    private Type(String name, boolean required) {
      this.name = name;
      this.required = required;
    }

    /** Names the fields and methods that the adapter uses by reflection. */
    public Type needs(String... selectors) {
      select(selectors);
      return this;
    }

    /** Keeps the receiver reachable until the method has ended, as every hook does too. */
    public Type keepAlive(String... methods) {
      sites.add(new Site(null, null, null, select(methods)));
      return this;
    }

    public Type before(Hook.Before hook, String... methods) {
      sites.add(new Site(hook, null, null, select(methods)));
      return this;
    }

    public Type around(Hook.Around hook, String... methods) {
      sites.add(new Site(null, hook, null, select(methods)));
      return this;
    }

    /** Calls the hook only where the shortcut returns no exit. */
    public Type around(Hook.Before shortcut, Hook.Around hook, String... methods) {
      sites.add(new Site(shortcut, hook, null, select(methods)));
      return this;
    }

    /** A constructor is named {@code <init>}. */
    public Type after(Hook.After hook, String... methods) {
      sites.add(new Site(null, null, hook, select(methods)));
      return this;
    }

    public String name() {
      return name;
    }

    public boolean isRequired() {
      return required;
    }

    /** What every supported version has, whether it is hooked or only needed. */
    public List<Selector> requiredMembers() {
      return requiredMembers;
    }

    public List<Site> sites() {
      return sites;
    }

    private List<Selector> select(String[] patterns) {
      List<Selector> selectors = new ArrayList<>();
      for (String pattern : patterns) {
        Selector selector = new Selector(pattern);
        selectors.add(selector);
        if (!selector.isOptional()) {
          requiredMembers.add(selector);
        }
      }
      return selectors;
    }
  }
}
