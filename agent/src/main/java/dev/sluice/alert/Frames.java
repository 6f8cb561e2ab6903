package dev.sluice.alert;

import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;

/** Tells the application's own stack frames from those of the JDK, libraries and proxies. */
public final class Frames {
  private static final Set<String> libraryPackages =
      new CopyOnWriteArraySet<>(
          List.of(
              "java.",
              "javax.",
              "jakarta.",
              "jdk.",
              "sun.",
              "com.sun.",
              "kotlin.",
              "kotlinx.",
              "scala.",
              "groovy.",
              "clojure.",
              "org.codehaus.groovy.",
              "org.springframework.",
              "org.aspectj.",
              "org.hibernate.",
              "org.eclipse.persistence.",
              "org.jooq.",
              "org.jdbi.",
              "org.mybatis.",
              "com.baomidou.",
              "com.querydsl.",
              "org.jetbrains.exposed.",
              "org.apache.ibatis.",
              "org.apache.commons.",
              "org.apache.catalina.",
              "org.apache.coyote.",
              "org.apache.tomcat.",
              "org.apache.http.",
              "org.apache.hc.",
              "org.jboss.",
              "org.glassfish.",
              "com.arjuna.",
              "com.google.common.",
              "com.google.inject.",
              "com.p6spy.",
              "net.ttddyy.",
              "net.bytebuddy.",
              "feign.",
              "retrofit2.",
              "okio.",
              "reactor.",
              "io.netty.",
              "io.quarkus.",
              "io.micronaut.",
              "io.micrometer.",
              "io.opentelemetry.",
              "io.github.resilience4j."));

  /** Generated subclasses sit in the application's packages but have no source to look at. */
  private static final List<String> GENERATED =
      List.of(
          "$$SpringCGLIB$$",
          "$$EnhancerBy",
          "$$FastClassBy",
          "$$Lambda",
          "$Proxy",
          "$HibernateProxy",
          "$ByteBuddy$",
          "$Intercepted",
          "_$$_",
          "_ClientProxy",
          "_Subclass");

  private Frames() {}

  /** Adds a guarded library's package, which shading may have moved anywhere. */
  public static void addLibraryPackage(String prefix) {
    libraryPackages.add(prefix);
  }

  /** A stack without the frames on top that are Sluice's or that only park the thread for it. */
  public static List<StackTraceElement> belowAgent(StackTraceElement[] stack) {
    int start = stack.length;
    while (start > 0 && !isAgent(stack[start - 1])) {
      start--;
    }
    return Arrays.asList(stack).subList(start, stack.length);
  }

  /** The application's frames, innermost first. */
  public static List<StackTraceElement> ofApplication(List<StackTraceElement> stack, int most) {
    return stack.stream().filter(Frames::isApplication).limit(most).toList();
  }

  /** As a stack trace prints it, less the loader and module, so that an IDE can link it. */
  public static String describe(StackTraceElement frame) {
    return new StackTraceElement(
            frame.getClassName(), frame.getMethodName(), frame.getFileName(), frame.getLineNumber())
        .toString();
  }

  public static boolean isApplication(StackTraceElement frame) {
    String name = frame.getClassName();
    return !isAgent(frame)
        && libraryPackages.stream().noneMatch(name::startsWith)
        && GENERATED.stream().noneMatch(name::contains);
  }

  private static boolean isAgent(StackTraceElement frame) {
    return "sluice".equals(frame.getClassLoaderName());
  }
}
