package app.monitor;

import app.support.Program;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.ref.WeakReference;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.function.Consumer;

/**
 * Deploys an application that has its own Micrometer, drops it, and waits for it to be collected.
 */
public final class Redeployer {
  private Redeployer() {}

  /** The arguments are a URL to call, then the application's class path. */
  public static void main(String[] args) throws Exception {
    WeakReference<ClassLoader> loader = deploy(args);
    Program.waitUntil(
        () -> {
          System.gc();
          return loader.get() == null;
        });
    fetch(args[0]);
  }

  @SuppressWarnings("unchecked")
  private static WeakReference<ClassLoader> deploy(String[] args) throws Exception {
    URL[] entries = new URL[args.length - 1];
    for (int i = 0; i < entries.length; i++) {
      entries[i] = Path.of(args[i + 1]).toUri().toURL();
    }
    Thread thread = Thread.currentThread();
    try (var loader = new URLClassLoader(entries, ClassLoader.getPlatformClassLoader())) {
      thread.setContextClassLoader(loader);
      Class<?> application = loader.loadClass(Redeployer.class.getName() + "$Application");
      ((Consumer<Runnable>) application.getConstructor().newInstance())
          .accept(() -> fetch(args[0]));
      return new WeakReference<>(loader);
    } finally {
      thread.setContextClassLoader(ClassLoader.getSystemClassLoader());
    }
  }

  private static void fetch(String url) {
    try (InputStream body = URI.create(url).toURL().openStream()) {
      body.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Makes calls until they show in its registry, which it never closes. */
  public static final class Application implements Consumer<Runnable> {
    @Override
    public void accept(Runnable call) {
      MeterRegistry registry = new CompositeMeterRegistry().add(new SimpleMeterRegistry());
      try {
        Program.waitUntil(
            () -> {
              call.run();
              Timer holds = registry.find("sluice.hold").timer();
              return holds != null && holds.count() > 0;
            });
      } catch (InterruptedException e) {
        throw new IllegalStateException(e);
      }
    }
  }
}
