package app.redeploy;

import app.support.Program;
import java.io.File;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Deploys an application in a loader of its own, on a thread that outlives it. */
public final class Server {
  private final List<WeakReference<ClassLoader>> undeployed = new ArrayList<>();

  public static void main(String[] args) throws Exception {
    Program.serve(new Server());
  }

  public void deployAndUndeploy(String classPath, String database, String origin) throws Exception {
    List<URL> entries = new ArrayList<>();
    for (String entry : classPath.split(File.pathSeparator, -1)) {
      entries.add(Path.of(entry).toUri().toURL());
    }
    Thread thread = Thread.currentThread();
    try (URLClassLoader loader =
        new URLClassLoader(entries.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
      undeployed.add(new WeakReference<>(loader));
      thread.setContextClassLoader(loader);
      loader
          .loadClass("app.redeploy.WebApplication")
          .getMethod("run", String.class, String.class)
          .invoke(null, database, origin);
    } finally {
      thread.setContextClassLoader(Server.class.getClassLoader());
    }
  }

  public void awaitCollection() throws InterruptedException {
    while (!undeployed.stream().allMatch(loader -> loader.refersTo(null))) {
      System.gc();
      Thread.sleep(100);
    }
    Program.figure("collected", undeployed.size());
  }
}
