package app.twin;

/** What runs a workload's tasks. */
public enum Threading {
  VIRTUAL("a virtual thread each"),
  FIXED("a fixed pool"),
  CACHED("a cached pool"),
  TOMCAT("Tomcat's request threads"),
  PLAIN("a plain thread each"),
  FORK_JOIN("a fork-join pool"),
  SUSPENDING("a fixed pool whose tasks give up their thread while they hold"),
  JDK_SERVER("HttpServer's request threads"),
  LOOPING("plain threads that take task after task"),
  JDK_SERVER_UNBOUNDED("HttpServer with a thread for each request"),
  ASYNC("callbacks");

  private final String words;

  Threading(String words) {
    this.words = words;
  }

  /** Whether a limited number of threads share the tasks. */
  public boolean hasWorkers() {
    return switch (this) {
      case FIXED, TOMCAT, FORK_JOIN, SUSPENDING, JDK_SERVER, LOOPING -> true;
      case VIRTUAL, CACHED, PLAIN, ASYNC, JDK_SERVER_UNBOUNDED -> false;
    };
  }

  public boolean servesRequests() {
    return this == TOMCAT || this == JDK_SERVER || this == JDK_SERVER_UNBOUNDED;
  }

  /** Whether a task that waits keeps no thread from other work, and no visitor waiting. */
  public boolean isFanOut() {
    return !hasWorkers() && !servesRequests();
  }

  @Override
  public String toString() {
    return words;
  }
}
