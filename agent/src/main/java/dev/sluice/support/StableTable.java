package dev.sluice.support;

import java.lang.ref.WeakReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An {@link IdentityTable} for a few long-lived keys that are looked up on every call. A look-up
 * mostly takes one array read and allocates nothing. A value may be kept long after its key has
 * died, so it must be small and lead to none of the application's classes.
 */
public final class StableTable<V> {
  private static final int SHORTCUTS = 1024;

  private final IdentityTable<Entry<V>> entries = new IdentityTable<>();

  /** Racy on purpose: an entry is checked before it is used, and a miss only costs time. */
  @SuppressWarnings("unchecked")
  private final @Nullable Entry<V>[] shortcuts = (@Nullable Entry<V>[]) new Entry<?>[SHORTCUTS];

  /** Often the only one. It is found without a hash, which is slow for an object used as a lock. */
  private @Nullable Entry<V> first;

  public @Nullable V get(Object key) {
    Entry<V> known = first;
    if (known != null && known.refersTo(key)) {
      return known.value;
    }
    int index = System.identityHashCode(key) & (SHORTCUTS - 1);
    Entry<V> entry = shortcuts[index];
    if (entry == null || !entry.refersTo(key)) {
      entry = entries.get(key);
      if (entry == null) {
        return null;
      }
      shortcuts[index] = entry;
      if (known == null || known.refersTo(null)) {
        first = entry;
      }
    }
    return entry.value;
  }

  /** Racing callers agree on one value, made once. {@code make} must not use this table. */
  public V getOrMake(Object key, Supplier<V> make) {
    V known = get(key);
    return known != null ? known : entries.getOrMake(key, () -> new Entry<>(key, make.get())).value;
  }

  public void remove(Object key, V value) {
    Entry<V> entry = entries.get(key);
    if (entry != null && entry.value == value) {
      entry.clear();
      entries.remove(key, entry);
    }
  }

  private static final class Entry<V> extends WeakReference<Object> {
    final V value;

    Entry(Object key, V value) {
      super(key);
      this.value = value;
    }
  }
}
