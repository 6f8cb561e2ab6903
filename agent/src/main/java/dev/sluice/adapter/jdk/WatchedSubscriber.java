package dev.sluice.adapter.jdk;

import static java.util.Objects.requireNonNull;

import dev.sluice.guard.GuardedCall;
import java.net.http.HttpResponse.BodySubscriber;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import org.jspecify.annotations.Nullable;

/**
 * Ends a call when the body is all off the wire, fails or is cancelled. It does so before telling
 * the application, whose next call then finds the permit free.
 */
final class WatchedSubscriber<T> implements BodySubscriber<T>, Flow.Subscription {
  private final BodySubscriber<T> subscriber;
  private final GuardedCall call;
  private volatile Flow.@Nullable Subscription subscription;

  WatchedSubscriber(BodySubscriber<T> subscriber, GuardedCall call) {
    this.subscriber = subscriber;
    this.call = call;
  }

  BodySubscriber<T> wrapped() {
    return subscriber;
  }

  @Override
  public CompletionStage<T> getBody() {
    return subscriber.getBody();
  }

  @Override
  public void onSubscribe(Flow.Subscription offered) {
    if (subscription == null) {
      subscription = offered;
      subscriber.onSubscribe(this);
    } else {
      subscriber.onSubscribe(offered); // Which it must cancel, without ending the first.
    }
  }

  @Override
  public void request(long count) {
    requireNonNull(subscription).request(count);
  }

  @Override
  public void cancel() {
    try {
      requireNonNull(subscription).cancel();
    } finally {
      call.succeed();
    }
  }

  @Override
  public void onNext(List<ByteBuffer> buffers) {
    call.progressed();
    subscriber.onNext(buffers);
  }

  @Override
  public void onError(Throwable failure) {
    call.fail();
    subscriber.onError(failure);
  }

  @Override
  public void onComplete() {
    call.succeed();
    subscriber.onComplete();
  }
}
