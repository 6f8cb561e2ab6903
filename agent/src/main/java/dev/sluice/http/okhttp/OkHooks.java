package dev.sluice.http.okhttp;

import static java.util.Objects.requireNonNull;

import dev.sluice.alert.CallSite;
import dev.sluice.library.Hook;
import dev.sluice.library.Member;
import dev.sluice.resource.Resources;
import dev.sluice.support.IdentityTable;
import dev.sluice.support.Sweep;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.Collection;
import java.util.concurrent.ExecutorService;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** OkHttp: finds the {@link Call} that each hook concerns. A WebSocket has none. */
final class OkHooks {
  private static final Member.Field OUTER = Member.field("this$0");
  private static final Member.Field CALL = Member.field("call");
  private static final Member.Field FOR_WEB_SOCKET = Member.field("forWebSocket");
  private static final Member.Field POOL = Member.field("connectionPool");
  private static final Member.Field CALLS = Member.field("calls");
  private static final Member.Field HTTP2 = Member.field("http2Connection");
  private static final Hook.Skip SKIP = (result, thrown) -> result;

  private final Resources resources;
  private final IdentityTable<Call> calls = new IdentityTable<>();
  private final IdentityTable<WeakReference<Object>> pools = new IdentityTable<>();
  private final Sweep<Deferred> deferred = new Sweep<>(Deferred::giveUpIfShutDown);

  OkHooks(Resources resources) {
    this.resources = resources;
    resources.evictors().add(this::closeIdle);
  }

  Hook.@Nullable Exit execute(Object realCall, @Nullable Object[] arguments) {
    begin(realCall, false);
    return null;
  }

  Hook.@Nullable Exit enqueue(Object realCall, @Nullable Object[] arguments) {
    begin(realCall, true);
    return null;
  }

  /** The dispatcher has room for the call, and is about to give it to its executor. */
  Hook.@Nullable Exit dispatch(Object task, @Nullable Object[] arguments) {
    Object realCall = OUTER.get(task);
    Call call = calls.get(realCall);
    ExecutorService executor = (ExecutorService) requireNonNull(arguments[0]);
    if (call == null) {
      return null;
    }
    if (call.isFirstDispatch()
        && Deferred.suits(realCall, executor)
        && call.defer(realCall, () -> new Deferred(task, executor, call, deferred))) {
      return SKIP;
    }
    return (none, thrown) -> {
      if (thrown != null) {
        call.end(false); // The executor could start no thread, and OkHttp drops the call.
      }
      return none;
    };
  }

  Hook.@Nullable Exit run(Object task, @Nullable Object[] arguments) {
    Object realCall = OUTER.get(task);
    Call call = calls.get(realCall);
    return call == null ? null : call.run(realCall);
  }

  Hook.@Nullable Exit intercept(Object realCall, @Nullable Object[] arguments) {
    Call call = calls.get(realCall);
    if (call == null) {
      return null;
    }
    return (response, thrown) -> {
      call.returned(thrown != null);
      return response;
    };
  }

  Hook.@Nullable Exit connect(Object realCall, @Nullable Object[] arguments) {
    Call call = calls.get(realCall);
    return call == null ? null : call.connect(realCall, requireNonNull(arguments[0]));
  }

  Hook.@Nullable Exit cancel(Object realCall, @Nullable Object[] arguments) {
    return Hook.Exit.always(
        () -> {
          Call call = calls.get(realCall);
          if (call != null) {
            call.cancelled();
          }
        });
  }

  /** Every version stops the call's timer when it has let go of its connection. */
  Hook.@Nullable Exit done(Object realCall, @Nullable Object[] arguments) {
    Call call = calls.get(realCall);
    if (call == null) {
      return null;
    }
    Object failure = arguments[0];
    call.end(failure != null);
    // Otherwise a refusal at the call's deadline would be wrapped in a bare "timeout".
    return call.wasRefusedWith(failure) ? (wrapped, thrown) -> failure : null;
  }

  void upgraded(Object realCall, @Nullable Object result) {
    Call call = calls.get(realCall);
    if (call != null) {
      call.end(false);
    }
  }

  /** An interceptor or listener has the socket. OkHttp itself asks only when no call is on it. */
  void socketTaken(Object connection, @Nullable Object socket) {
    if (HTTP2.find(connection) != null) {
      return; // Nothing can read a stream off a shared socket.
    }
    for (Object user : ((Collection<?>) CALLS.get(connection)).toArray()) {
      Object realCall = user instanceof Reference<?> weak ? weak.get() : null;
      Call call = realCall == null ? null : calls.get(realCall);
      if (call != null) {
        call.escape();
      }
    }
  }

  void bodyOpened(Object body, @Nullable Object result) {
    Call call = callOf(body);
    if (call != null) {
      call.bodyOpened(body);
    }
  }

  void bodyRead(Object body, @Nullable Object count) {
    Call call = callOf(body);
    if (call != null) {
      call.bodyRead();
    }
  }

  Hook.@Nullable Exit bodyComplete(Object body, @Nullable Object[] arguments) {
    // The body of an earlier attempt may be closed again while the last one is open.
    Call call = (Boolean) Call.COMPLETED.get(body) ? null : callOf(body);
    boolean failed = arguments[0] != null;
    return call == null ? null : Hook.Exit.always(() -> call.bodyEnded(body, failed));
  }

  private void begin(Object realCall, boolean enqueued) {
    Object pool = POOL.get(realCall);
    pools.getOrMake(
        pool,
        () -> {
          resources.owners().addInUse(pool, "OkHttp pool");
          return new WeakReference<>(pool);
        });
    if (!(Boolean) FOR_WEB_SOCKET.get(realCall)) {
      // No thread that goes on with an enqueued call has the application's frames.
      calls.getOrMake(
          realCall, () -> new Call(resources, realCall, enqueued ? new CallSite() : null));
    }
  }

  private @Nullable Call callOf(Object body) {
    return calls.get(CALL.get(OUTER.get(body)));
  }

  private void closeIdle(Predicate<String> mayClose) {
    for (WeakReference<Object> known : pools.values()) {
      Object pool = known.get();
      if (pool != null) {
        Connections.closeIdle(pool, mayClose);
      }
    }
  }
}
