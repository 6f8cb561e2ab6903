package dev.sluice.http.reactor;

import dev.sluice.gate.Refusal;
import dev.sluice.library.Member;
import dev.sluice.resource.Rejection;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.function.Function;

/** The classes of one copy of Reactor Netty that no hook is handed an instance of. */
final class Copy {
  private static final Member.Method ACQUIRE = Member.method("acquire", 4);
  private static final Member.Method CREATE_UNRESOLVED = Member.method("createUnresolved", 2);
  private static final Member.Method HAS_MICROMETER = Member.method("isMicrometerAvailable", 0);
  private static final Member.Method OBSERVATION = Member.method("currentObservation", 1);
  private static final Member.Method OBSERVED_BY =
      Member.overload("updateContext", "Context", "Object");
  private static final Member.Method CONTEXT = Member.method("contextView", 0);
  private static final Member.Method CONTEXT_WRITE = Member.overload("contextWrite", "Function");

  private static final ClassValue<Copy> BY_PROVIDER =
      new ClassValue<>() {
        @Override
        protected Copy computeValue(Class<?> provider) {
          try {
            return new Copy(provider);
          } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
          }
        }
      };

  private final Class<?> provider;
  private final Class<?>[] observerAndDisposable;

  // Looked up on the base class: the subclass's methods name types of optional dependencies.
  private final Method channelHash;
  private final Method metricsRecorder;

  private Copy(Class<?> provider) throws ReflectiveOperationException {
    this.provider = provider;
    Class<?> config = ACQUIRE.parameterType(provider, 0);
    channelHash = config.getMethod("channelHash");
    metricsRecorder = config.getMethod("metricsRecorder");
    Class<?> disposable = type("netty.DisposableChannel").getInterfaces()[0];
    observerAndDisposable = new Class<?>[] {ACQUIRE.parameterType(provider, 1), disposable};
  }

  static Copy of(Object provider) {
    return BY_PROVIDER.get(provider.getClass());
  }

  /** Returns an object that is both a {@code ConnectionObserver} and a {@code Disposable}. */
  Object listener(InvocationHandler handler) {
    return Proxy.newProxyInstance(provider.getClassLoader(), observerAndDisposable, handler);
  }

  /** Clients share an origin's pool only if this is equal. */
  Object channelHash(Object config) throws ReflectiveOperationException {
    return channelHash.invoke(config);
  }

  /** The address as the client makes it, with no look-up of the name. */
  Object address(String host, int port) throws ClassNotFoundException {
    return CREATE_UNRESOLVED.get(type("netty.transport.AddressUtils"), host, port);
  }

  /**
   * With metrics on, the pool takes the parent span from the subscriber's thread. For a call that
   * will reach the pool on another thread, this puts that span in the context, as the pool would.
   */
  Object keepObservation(Object acquire, Object config, Object sink) throws Exception {
    if (metricsRecorder.invoke(config) == null
        || !(Boolean) HAS_MICROMETER.get(type("netty.internal.util.Metrics"))) {
      return acquire;
    }
    Class<?> metrics = type("netty.Metrics");
    Object observation = OBSERVATION.call(metrics, CONTEXT.get(sink));
    if (observation == null) {
      return acquire;
    }
    Function<Object, Object> add = context -> OBSERVED_BY.get(metrics, context, observation);
    return CONTEXT_WRITE.get(acquire, add);
  }

  /** What the pool fails an acquisition with, when its queue is full or when it takes too long. */
  Throwable exception(Rejection rejection, int queued, Duration waited)
      throws ReflectiveOperationException {
    Object exception =
        rejection.reason() == Refusal.QUEUE_FULL
            ? type(ReactorNetty.SHADED_POOL + "PoolAcquirePendingLimitException")
                .getConstructor(int.class)
                .newInstance(queued)
            : type(ReactorNetty.SHADED_POOL + "PoolAcquireTimeoutException")
                .getConstructor(Duration.class)
                .newInstance(waited);
    // Their constructors word the message themselves, and it would send the reader to the pool.
    Member.open(Throwable.class);
    Field message = Throwable.class.getDeclaredField("detailMessage");
    message.setAccessible(true);
    message.set(exception, rejection.getMessage());
    return (Throwable) exception;
  }

  private Class<?> type(String relativeName) throws ClassNotFoundException {
    String name = provider.getName();
    String root = name.substring(0, name.length() - ReactorNetty.PROVIDER.length());
    return Class.forName(root + relativeName, false, provider.getClassLoader());
  }
}
