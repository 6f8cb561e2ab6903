package app.guest;

import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;

/** Runs a main class from the given jars as OSGi would: it can see the Java API and no more. */
public final class Container {
  private Container() {}

  public static void main(String[] args) throws Exception {
    URL[] jars = new URL[args.length - 1];
    for (int i = 0; i < jars.length; i++) {
      jars[i] = Path.of(args[i + 1]).toUri().toURL();
    }
    ClassLoader bundle = new URLClassLoader("bundle", jars, new JavaOnly());
    Thread.currentThread().setContextClassLoader(bundle);
    bundle
        .loadClass(args[0])
        .getMethod("main", String[].class)
        .invoke(null, (Object) new String[0]);
  }

  private static final class JavaOnly extends ClassLoader {
    JavaOnly() {
      super(getPlatformClassLoader());
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      // Java 17 generates reflection accessors that must see their superclass.
      if (!name.matches("(javax?|jdk\\.internal\\.reflect)\\..*")) {
        throw new ClassNotFoundException(name);
      }
      return super.loadClass(name, resolve);
    }
  }
}
