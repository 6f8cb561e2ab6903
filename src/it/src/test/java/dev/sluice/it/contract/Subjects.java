package dev.sluice.it.contract;

import static dev.sluice.it.harness.Libraries.HIKARI;

import app.contract.DriverClient;
import app.contract.HikariClient;
import app.contract.JdkClient;
import app.contract.JettyClient;
import app.contract.ReactorClient;
import app.contract.UrlConnectionClient;
import java.util.ArrayList;
import java.util.List;

/** Every library that must keep the contract, at its newest and its oldest supported version. */
final class Subjects {
  private static final String TRANSIENT = "java.sql.SQLTransientConnectionException";
  private static final String HTTP_TIMEOUT = "java.net.http.HttpTimeoutException";
  private static final String SOCKET_TIMEOUT = "java.net.SocketTimeoutException";

  private Subjects() {}

  static List<Subject> all() {
    List<Subject> all = new ArrayList<>();

    // Pools
    all.add(new Subject(HikariClient.class, HIKARI).rejectsWith(TRANSIENT));
    all.add(new Subject(HikariClient.class, HIKARI + ":4.0.3").rejectsWith(TRANSIENT).full());

    // Drivers
    all.add(new Subject(DriverClient.class).rejectsWith(TRANSIENT));

    // The JDK's HTTP clients
    all.add(new Subject(JdkClient.class).rejectsWith(HTTP_TIMEOUT));
    all.add(new Subject(JdkClient.Async.class).rejectsWith(HTTP_TIMEOUT));
    all.add(new Subject(UrlConnectionClient.class).rejectsWith(SOCKET_TIMEOUT));

    // OkHttp

    // Apache HttpClient

    // Reactor Netty and Jetty
    String reactor = "io.projectreactor.netty:reactor-netty-http";
    String pending = "reactor.netty.internal.shaded.reactor.pool.PoolAcquirePendingLimitException";
    all.add(new Subject(ReactorClient.class, reactor).rejectsWith(pending).leaksOnlyHeld());
    all.add(
        new Subject(ReactorClient.class, reactor + ":1.1.0")
            .rejectsWith(pending)
            .leaksOnlyHeld()
            .full());
    String jetty = "org.eclipse.jetty:jetty-client";
    String rejected = "java.util.concurrent.RejectedExecutionException";
    all.add(new Subject(JettyClient.class, jetty).rejectsWith(rejected).leaksOnlyHeld());
    all.add(
        new Subject(JettyClient.class, jetty + ":12.0.0")
            .rejectsWith(rejected)
            .leaksOnlyHeld()
            .full());

    return all;
  }
}
