package dev.sluice.library;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * What an adapter needs of a library's classes, and where its hooks go. See {@link Selector} for
 * how members are named. A method takes the first hook that selects it, and no other.
 */
public final class Plan {
  /** A hook, with the methods that call it. */
  public record Site(BiFunction<?, ?, ?> hook, List<Selector> methods) {}

  private final Map<String, Type> types = new LinkedHashMap<>();

  /** A class, relative to the library's root, that every supported version has. */
  public Type type(String name) {
    return types.computeIfAbsent(name, absent -> new Type(name, true));
  }

  /** A class that only some versions have. Where it exists, it must fit. */
  public Type optionalType(String name) {
    return types.computeIfAbsent(name, absent -> new Type(name, false));
  }

  public Collection<Type> types() {
    return types.values();
  }

  public @Nullable Type find(String name) {
    return types.get(name);
  }

  /** The plan for one class. It concerns only the members that the class itself declares. */
  public static final class Type {
    private final String name;
    private final boolean required;
    private final List<Selector> members = new ArrayList<>();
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

    public Type around(Hook.Around hook, String... methods) {
      sites.add(new Site(hook, select(methods)));
      return this;
    }

    /** A constructor is named {@code <init>}. */
    public Type after(Hook.After hook, String... methods) {
      sites.add(new Site(hook, select(methods)));
      return this;
    }

    public String name() {
      return name;
    }

    public boolean isRequired() {
      return required;
    }

    /** Everything named, whether hooked or only needed. */
    public List<Selector> members() {
      return members;
    }

    public List<Site> sites() {
      return sites;
    }

    private List<Selector> select(String[] patterns) {
      List<Selector> selectors = new ArrayList<>();
      for (String pattern : patterns) {
        selectors.add(new Selector(pattern));
      }
      members.addAll(selectors);
      return selectors;
    }
  }
}
