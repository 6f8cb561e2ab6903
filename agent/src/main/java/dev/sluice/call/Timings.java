package dev.sluice.call;

/** Hears of one resource's calls, on the application's threads. It must not block or throw. */
public interface Timings {
  /** A call was admitted, perhaps after no wait at all. */
  void waited(long nanos);

  /** A call ended. */
  void held(long nanos);
}
