package dev.sluice.http.okhttp;

import dev.sluice.http.CallersLoader;
import dev.sluice.library.Member;
import dev.sluice.resource.Admission;
import dev.sluice.resource.Rejection;
import dev.sluice.resource.Terms;
import dev.sluice.resource.Ticket;
import dev.sluice.support.Background;
import dev.sluice.support.Faults;
import dev.sluice.support.Sweep;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * An enqueued call that is kept from its executor until it has a permit. However the wait ends, the
 * call then runs, so that OkHttp itself tells its listener, its callback and its dispatcher.
 */
final class Deferred implements Admission.Callback {
  private static final Member.Field OUTER = Member.field("this$0");
  private static final Member.Field CLIENT = Member.field("client");
  private static final Member.Field CACHE = Member.field("cache");
  private static final Member.Field CALLBACK = Member.field("responseCallback");
  private static final Member.Method ON_FAILURE =
      Member.overload("onFailure", "Call", "IOException");
  private static final Member.Method EXECUTE_ON = Member.method("executeOn", 1);

  private final Object task;
  private final ExecutorService executor;
  private final Call call;
  private final Sweep<Deferred> all;
  private final CallersLoader loader = new CallersLoader();
  private final AtomicBoolean resumed = new AtomicBoolean();

  Deferred(Object task, ExecutorService executor, Call call, Sweep<Deferred> all) {
    this.task = task;
    this.executor = executor;
    this.call = call;
    this.all = all;
  }

  /**
   * Whether a call may wait before it is given to this executor. If not, it waits on the thread
   * that it would have run on anyway.
   *
   * <p>Only OkHttp's own kind of executor will do. Another may carry context over from the thread
   * that submits, or leave an admitted call queued behind calls that wait for its permit. And a
   * call that a cache might answer must not wait at all until it is known to need the network.
   */
  static boolean suits(Object realCall, ExecutorService executor) {
    return executor instanceof ThreadPoolExecutor pool
        && pool.getClass() == ThreadPoolExecutor.class
        && pool.getQueue() instanceof SynchronousQueue
        && pool.getMaximumPoolSize() == Integer.MAX_VALUE
        && CACHE.find(CLIENT.get(realCall)) == null;
  }

  void queue(Ticket ticket, Terms terms) {
    all.add(this);
    ticket.admitLater(terms, this);
  }

  @Override
  public void admitted(long waitedNanos) {
    try {
      call.admittedLate(OUTER.get(task));
    } finally {
      resume();
    }
  }

  @Override
  public void rejected(Rejection rejection) {
    call.refusedEarly(rejection);
    resume();
  }

  /** Not on this thread, which may hold the dispatcher's lock. */
  void resumeSoon() {
    Background.dispatch(this::resume);
  }

  /** The executor then refuses the call, as it does those in the dispatcher's own queue. */
  void giveUpIfShutDown() {
    if (resumed.get()) {
      all.remove(this); // It was cancelled before it had been added.
    } else if (executor.isShutdown()) {
      call.end(false);
      resumeSoon();
    }
  }

  private void resume() {
    if (resumed.compareAndSet(false, true)) {
      all.remove(this);
      call.resumed();
      loader.run(this::submit);
    }
  }

  /** OkHttp would throw an executor's error at the caller of {@code enqueue}, who has gone on. */
  private void submit() {
    try {
      EXECUTE_ON.call(task, executor);
    } catch (Error noThread) {
      IOException failure = new InterruptedIOException("executor rejected");
      failure.initCause(noThread);
      ON_FAILURE.run(CALLBACK.get(task), OUTER.get(task), failure);
    } catch (Exception fromTheCallback) {
      Faults.report(fromTheCallback);
    }
  }
}
