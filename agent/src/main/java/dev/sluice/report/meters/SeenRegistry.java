package dev.sluice.report.meters;

import dev.sluice.support.Clock;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A registry that has been seen in the process, and whether it is ready for meters. */
public final class SeenRegistry {
  /** An application sets its filters and common tags in one go, just after making the registry. */
  static final long SETTLING = 500 * Clock.MILLISECOND;

  final long number;
  final Publication publication;

  private final WeakReference<Object> registry;
  private final WeakReference<MicrometerApi> api;
  private volatile @Nullable WeakReference<Thread> maker;

  // Guarded by this.
  private long settledAt;
  private int changesUnderWay;
  private boolean occupied;
  private boolean askedToEmpty;

  SeenRegistry(
      long number, Object registry, MicrometerApi api, @Nullable Thread maker, long settledAt) {
    this.number = number;
    this.registry = new WeakReference<>(registry);
    this.api = new WeakReference<>(api);
    publication = new Publication(this.api);
    this.maker = maker == null ? null : new WeakReference<>(maker);
    this.settledAt = settledAt;
  }

  /** Whether the application is configuring it at this moment. */
  public synchronized boolean isChanging() {
    return changesUnderWay > 0;
  }

  /** Null once it has been closed or collected. */
  @Nullable Object registryIfOpen() {
    Object held = registry.get();
    MicrometerApi micrometer = api();
    try {
      return held == null || micrometer == null || micrometer.isClosed(held) ? null : held;
    } catch (Throwable broken) {
      return null; // A mock, say. It must not keep the meters from the other registries.
    }
  }

  @Nullable MicrometerApi api() {
    return api.get();
  }

  /** Asks for Sluice's meters to be taken out. Returns false if that is already asked for. */
  synchronized boolean askToEmpty() {
    boolean first = !askedToEmpty;
    askedToEmpty = true;
    return first;
  }

  /** Returns whether that has been asked for since the last call. */
  synchronized boolean takeRequestToEmpty() {
    boolean asked = askedToEmpty;
    askedToEmpty = false;
    return asked;
  }

  /** The application is about to configure it. Returns whether Sluice's meters are in the way. */
  synchronized boolean beginChange() {
    changesUnderWay++;
    return occupied;
  }

  synchronized void endChange(long now) {
    changesUnderWay--;
    settledAt = now + SETTLING;
  }

  /** Claims the registry for Sluice's meters, unless it is still being made or configured. */
  boolean occupy(long now) {
    // Reading a stack pauses its thread, so that is left until nothing else is in the way.
    return isSettled(now) && isConstructed() && occupyIfSettled(now);
  }

  synchronized void vacate() {
    occupied = false;
  }

  private synchronized boolean isSettled(long now) {
    return changesUnderWay == 0 && now >= settledAt;
  }

  private synchronized boolean occupyIfSettled(long now) {
    boolean settled = isSettled(now);
    occupied |= settled;
    return settled;
  }

  /** Only the base class's constructor is woven, and a subclass's can go on for seconds. */
  private boolean isConstructed() {
    WeakReference<Thread> held = maker;
    Thread thread = held == null ? null : held.get();
    Object made = registry.get();
    if (thread != null && made != null) {
      String type = made.getClass().getName();
      if (Arrays.stream(thread.getStackTrace())
          .anyMatch(f -> f.getMethodName().equals("<init>") && f.getClassName().equals(type))) {
        return false;
      }
    }
    maker = null;
    return true;
  }
}
