package dev.sluice.call;

import java.util.concurrent.CompletableFuture;

/** How an asynchronous call's wait ended: the nanoseconds waited, or the rejection. */
final class Outcome extends CompletableFuture<Object> implements Admission.Callback {
  @Override
  public void admitted(long waitedNanos) {
    complete(waitedNanos);
  }

  @Override
  public void rejected(Rejection rejection) {
    complete(rejection);
  }
}
