package app.guest;

import static net.bytebuddy.matcher.ElementMatchers.nameStartsWith;
import static net.bytebuddy.matcher.ElementMatchers.namedOneOf;

import java.lang.instrument.Instrumentation;
import net.bytebuddy.agent.builder.AgentBuilder;
import net.bytebuddy.asm.Advice;

/** Another agent, with its own Byte Buddy, that advises the classes Sluice does. */
public final class TracingAgent {
  private TracingAgent() {}

  public static void premain(String arguments, Instrumentation instrumentation) {
    new AgentBuilder.Default()
        .disableClassFormatChanges()
        .with(AgentBuilder.RedefinitionStrategy.RETRANSFORMATION)
        .with(AgentBuilder.Listener.StreamWriting.toSystemError().withErrorsOnly())
        .ignore(nameStartsWith("net.bytebuddy."))
        .type(
            namedOneOf(
                "com.zaxxer.hikari.pool.HikariPool",
                "jdk.internal.net.http.HttpClientImpl",
                "sun.net.www.protocol.http.HttpURLConnection"))
        .transform(
            (builder, type, loader, module, domain) ->
                builder.visit(
                    Advice.to(Trace.class)
                        .on(namedOneOf("getConnection", "sendAsync", "plainConnect0"))))
        .installOn(instrumentation);
  }

  /** Inlined, so it needs nothing but {@code java.base}. */
  public static final class Trace {
    private Trace() {}

    @Advice.OnMethodEnter
    public static void enter(@Advice.Origin("traced #m") String line) {
      System.out.println(line);
    }
  }
}
