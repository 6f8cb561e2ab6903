package dev.sluice.support;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The real heap. The bytes in use include garbage, so they can only show that there is room. That
 * there is none shows in what the last collection left.
 *
 * <p>Without the module {@code java.management}, all bytes in use are taken to be old and alive,
 * and the heap is never known to be nearly full.
 */
public final class JvmHeap implements Heap {
  private static final double ROOM_WHILE_OLD_BELOW = 0.6;
  private static final double ROOM_WHILE_USED_BELOW = 0.8;
  private static final double NEARLY_FULL = 0.85;

  /** Of the young bytes, one in this many is taken to be alive. */
  private static final int YOUNG_SURVIVAL = 8;

  private record Reading(long old, long young, boolean nearlyFull) {}

  private final Runtime runtime = Runtime.getRuntime();
  private final boolean managed = ModuleLayer.boot().findModule("java.management").isPresent();
  private volatile @Nullable Reading reading;

  @Override
  public boolean hasRoom() {
    Reading last = reading;
    long used = used();
    long old = last == null ? used : Math.min(used, last.old);
    long most = runtime.maxMemory();
    return old < ROOM_WHILE_OLD_BELOW * most && used < ROOM_WHILE_USED_BELOW * most;
  }

  @Override
  public boolean isNearlyFull() {
    Reading last = reading;
    return last != null && last.nearlyFull;
  }

  @Override
  public long liveBytes() {
    Reading last = reading;
    return last == null ? used() : last.old + last.young / YOUNG_SURVIVAL;
  }

  @Override
  public void measure() {
    if (managed) {
      reading = Pools.read();
    }
  }

  private long used() {
    return runtime.totalMemory() - runtime.freeMemory();
  }

  /** Apart, so that the module's classes are linked only where it exists. */
  private static final class Pools {
    private static final List<MemoryPoolMXBean> ALL =
        ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getType() == MemoryType.HEAP)
            .toList();

    static Reading read() {
      long old = 0;
      long young = 0;
      long kept = 0;
      long room = 0;
      for (MemoryPoolMXBean pool : ALL) {
        MemoryUsage now = pool.getUsage();
        // Only spaces for long-lived objects support a threshold, whatever the collector.
        if (pool.isUsageThresholdSupported()) {
          MemoryUsage collected = pool.getCollectionUsage();
          old += now.getUsed();
          kept += collected == null ? 0 : Math.min(now.getUsed(), collected.getUsed());
          room = Math.max(room, now.getMax());
        } else {
          young += now.getUsed();
        }
      }
      return new Reading(old, young, room > 0 && kept > NEARLY_FULL * room);
    }
  }
}
