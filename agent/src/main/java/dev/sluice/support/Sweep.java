package dev.sluice.support;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** Looks at each member a few times a second, for changes that nothing announces. Idle if empty. */
public final class Sweep<T> {
  private static final long PERIOD = 200 * Clock.MILLISECOND;

  private final Set<T> members = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean scheduled = new AtomicBoolean();
  private final Consumer<T> look;

  public Sweep(Consumer<T> look) {
    this.look = look;
  }

  public void add(T member) {
    members.add(member);
    schedule();
  }

  public void remove(T member) {
    members.remove(member);
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  private void schedule() {
    if (!members.isEmpty() && scheduled.compareAndSet(false, true)) {
      try {
        Background.after(PERIOD, this::run);
      } catch (RuntimeException | Error fault) {
        scheduled.set(false); // The next member tries again.
        throw fault;
      }
    }
  }

  private void run() {
    members.forEach(member -> Faults.contain(() -> look.accept(member)));
    scheduled.set(false);
    schedule();
  }
}
