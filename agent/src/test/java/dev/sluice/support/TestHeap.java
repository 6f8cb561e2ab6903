package dev.sluice.support;

/** A heap that is as full as a test says. */
public final class TestHeap implements Heap {
  public volatile boolean room = true;
  public volatile boolean nearlyFull;
  public volatile long live = 10_000_000;

  @Override
  public boolean hasRoom() {
    return room;
  }

  @Override
  public boolean isNearlyFull() {
    return nearlyFull;
  }

  @Override
  public long liveBytes() {
    return live;
  }
}
