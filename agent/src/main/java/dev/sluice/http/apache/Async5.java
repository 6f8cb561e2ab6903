package dev.sluice.http.apache;

import dev.sluice.http.NewClients;
import dev.sluice.library.Hook;
import dev.sluice.library.Member;
import dev.sluice.library.Plan;
import dev.sluice.resource.Resources;
import dev.sluice.support.Faults;
import java.lang.reflect.Field;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** HttpClient 5, asynchronous: where the hooks go. */
final class Async5 {
  static final String POOLING = "client5.http.impl.nio.PoolingAsyncClientConnectionManager";
  static final String ENDPOINT = POOLING + "$InternalConnectionEndpoint";
  static final String RUNTIME = "client5.http.impl.async.InternalHttpAsyncExecRuntime";
  static final String BUILDER = "client5.http.impl.async.HttpAsyncClientBuilder";
  static final String CLIENT = "client5.http.impl.async.AbstractHttpAsyncClientBase";

  private static final Member.Method MILLIS = Member.method("toMilliseconds", 0);
  private static final Member.Method EXECUTE = Member.method("execute", 4);
  private static final Member.Method DEADLINE_AT = Member.method("fromUnixMilliseconds", 1);
  private static final Member.Method FROM = Member.method("from", 1);

  private final Managers managers;
  private final Original original = new Original("lease", 5);

  private Async5(Resources resources) {
    managers = new Managers(resources, Generation.FIVE);
  }

  static void plan(Plan plan, Resources resources) {
    Async5 hooks = new Async5(resources);
    plan.type(POOLING)
        .needs("pool", "getMaxPerRoute", "getMaxTotal", "closeIdle")
        .around(hooks::request, "lease(*Timeout;*FutureCallback;)*")
        .around(hooks.managers::countPending, "getStats(*HttpRoute;)*", "getTotalStats")
        .around(hooks.managers::release, "release")
        .around(hooks.managers::shutDown, "close(*CloseMode;)V");
    plan.type(RUNTIME).around(ConnectTimeouts.noteContext(3), "acquireEndpoint");
    plan.type(ENDPOINT).around(hooks::execute, "execute(*ExchangeHandler;*HandlerFactory;*");
    // Naming a class of the core also keeps a shaded core's frames out of call sites.
    plan.optionalType("core5.util.DeadlineTimeoutException").needs("from");

    NewClients clients = new NewClients(resources, "asynchronous Apache HttpClient");
    int selectors = Runtime.getRuntime().availableProcessors(); // The default.
    plan.type(BUILDER).around((builder, none) -> clients.create(selectors, false), "build");
    plan.type(CLIENT).after((client, none) -> clients.closed(client), "close");
  }

  private Hook.@Nullable Exit request(Object manager, @Nullable Object[] arguments)
      throws Exception {
    Object route = arguments[1];
    if (Original.isPassing(manager) || route == null) {
      return null;
    }
    Object timeout = arguments[3];
    Class<?> timeoutClass = original.type(manager).parameterType(3);
    return AsyncRequest.start(
        managers,
        original,
        manager,
        arguments,
        route,
        arguments[2],
        Managers.terms(
            timeout == null ? 0 : (Long) MILLIS.get(timeout),
            ConnectTimeouts.millis(manager, route)),
        message -> deadlinePassed(timeoutClass, message));
  }

  private Hook.@Nullable Exit execute(Object endpoint, @Nullable Object[] arguments) {
    Lease lease = managers.leaseOf(endpoint);
    if (lease != null && arguments[1] != null) {
      lease.ticket().connected();
      arguments[1] =
          Tap.on(
              EXECUTE.parameterType(endpoint, 1),
              arguments[1],
              (method, argument) -> {
                if (method.startsWith("consume")) {
                  lease.progressed();
                }
              });
    }
    return null;
  }

  /** The client's own exception has no constructor that takes a message. */
  private static Exception deadlinePassed(Class<?> neighbour, String message) {
    try {
      String name = neighbour.getPackageName() + ".DeadlineTimeoutException";
      Class<?> type = Class.forName(name, true, neighbour.getClassLoader());
      Object now = DEADLINE_AT.get(FROM.parameterType(type, 0), System.currentTimeMillis());
      Exception exception = (Exception) FROM.get(type, now);
      Member.open(Throwable.class);
      Field detail = Throwable.class.getDeclaredField("detailMessage");
      detail.setAccessible(true);
      detail.set(exception, message);
      return exception;
    } catch (ReflectiveOperationException | RuntimeException fault) {
      Faults.report(fault);
      return new TimeoutException(message);
    }
  }
}
