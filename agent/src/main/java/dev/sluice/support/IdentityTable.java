package dev.sluice.support;

import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.Collection;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Attaches values to objects by identity, without keeping the objects alive. A value must not point
 * back at its key for good.
 *
 * <p>Keys are phantom and not weak, so that an object which a finalizer closes is still found.
 */
public final class IdentityTable<V> {
  private final ConcurrentHashMap<Object, V> entries = new ConcurrentHashMap<>();
  private final ReferenceQueue<Object> collected = new ReferenceQueue<>();

  public @Nullable V get(Object key) {
    return entries.get(new Probe(key));
  }

  public void put(Object key, V value) {
    expunge();
    try {
      entries.put(new Key(key, collected), value);
    } finally {
      Reference.reachabilityFence(key);
    }
  }

  /** Racing callers agree on one value, made once. {@code make} must not use this table. */
  public V getOrMake(Object key, Supplier<V> make) {
    V found = get(key);
    if (found != null) {
      return found;
    }
    expunge();
    try {
      return entries.computeIfAbsent(new Key(key, collected), absent -> make.get());
    } finally {
      Reference.reachabilityFence(key);
    }
  }

  public @Nullable V remove(Object key) {
    return entries.remove(new Probe(key));
  }

  public void remove(Object key, V value) {
    entries.remove(new Probe(key), value);
  }

  public Collection<V> values() {
    expunge();
    return entries.values();
  }

  private void expunge() {
    for (Reference<?> dead; (dead = collected.poll()) != null; ) {
      entries.remove(dead);
    }
  }

  /** Looks a key up without making a reference object. Never stored. */
  private static class Probe {
    private final Object key;

    Probe(Object key) {
      this.key = key;
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Key stored && stored.refersTo(key);
    }

    @Override
    public int hashCode() {
      return System.identityHashCode(key);
    }
  }

  private static final class Key extends PhantomReference<Object> {
    private final int hash;

    /** Two phantom references cannot be compared with each other. */
    private final WeakReference<Object> whileInserting;

    Key(Object key, ReferenceQueue<Object> queue) {
      super(key, queue);
      hash = System.identityHashCode(key);
      whileInserting = new WeakReference<>(key);
    }

    @Override
    public boolean equals(@Nullable Object other) {
      Object key = whileInserting.get();
      return other == this || (key != null && other instanceof Key stored && stored.refersTo(key));
    }

    @Override
    public int hashCode() {
      return hash;
    }
  }
}
