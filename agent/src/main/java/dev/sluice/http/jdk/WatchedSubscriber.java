package dev.sluice.http.jdk;

import dev.sluice.resource.Ticket;
import java.net.http.HttpResponse.BodySubscriber;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;

/**
 * Ends a ticket when the body is all off the wire, fails or is cancelled. It does so before telling
 * the application, whose next call then finds the permit free.
 */
final class WatchedSubscriber<T> implements BodySubscriber<T> {
  private final BodySubscriber<T> subscriber;
  private final Ticket ticket;

  WatchedSubscriber(BodySubscriber<T> subscriber, Ticket ticket) {
    this.subscriber = subscriber;
    this.ticket = ticket;
  }

  @Override
  public CompletionStage<T> getBody() {
    return subscriber.getBody();
  }

  @Override
  public void onSubscribe(Flow.Subscription subscription) {
    subscriber.onSubscribe(
        new Flow.Subscription() {
          @Override
          public void request(long count) {
            subscription.request(count);
          }

          @Override
          public void cancel() {
            try {
              subscription.cancel();
            } finally {
              ticket.succeed();
            }
          }
        });
  }

  @Override
  public void onNext(List<ByteBuffer> buffers) {
    ticket.progressed();
    subscriber.onNext(buffers);
  }

  @Override
  public void onError(Throwable failure) {
    ticket.fail();
    subscriber.onError(failure);
  }

  @Override
  public void onComplete() {
    ticket.succeed();
    subscriber.onComplete();
  }
}
