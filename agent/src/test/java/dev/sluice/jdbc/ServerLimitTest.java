package dev.sluice.jdbc;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.alert.Alerts;
import dev.sluice.descriptors.TestDescriptors;
import dev.sluice.gate.Gate;
import dev.sluice.library.Hook;
import dev.sluice.resource.Recovery;
import dev.sluice.resource.Resources;
import dev.sluice.resource.Ticket;
import dev.sluice.settings.Settings;
import dev.sluice.support.TestClock;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Drives the guard as woven code does, against a server that is a count of free slots. */
@Timeout(90)
class ServerLimitTest implements DriverGuard.Traits {
  private final TestClock clock = new TestClock();
  private final Resources resources =
      new Resources(
          Settings.of("jdbc.limit=4"), clock, new Alerts(clock, alert -> {}), TestDescriptors::new);
  private final DriverGuard guard = new DriverGuard(resources, this);
  private final Semaphore slots = new Semaphore(0);
  private final AtomicInteger attempts = new AtomicInteger();
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private volatile String refusal = ServerLimit.TOO_MANY_CONNECTIONS;

  @AfterEach
  void endThreads() {
    threads.shutdownNow();
  }

  @Test
  void aRefusedConnectWaitsForACloseAndTheLimitGrowsBack() throws Exception {
    slots.release(2);
    Object first = connect();
    Object second = connect();
    Future<Object> third = threads.submit(this::connect);
    await(() -> gate().waiting() == 1);
    assertThat(gate().limit()).isEqualTo(2);

    close(first);
    close(third.get(60, SECONDS));
    close(second);
    assertThat(attempts).hasValue(4);
    clock.advanceMillis(3000);
    await(() -> gate().limit() == 4);
    assertThat(gate().active()).isZero();
  }

  @Test
  void aServerFullOfOthersSeesFewAttemptsAndCallsFailOnTimeWithItsError() throws Exception {
    List<Future<Object>> calls = new ArrayList<>(List.of(threads.submit(this::connect)));
    await(() -> attempts.get() == 1 && gate().limit() == 1);
    for (int i = 0; i < 20; i++) {
      calls.add(threads.submit(this::connect));
    }
    await(() -> gate().waiting() == 20);
    while (clock.now() < SECONDS.toNanos(15)) {
      int before = attempts.get();
      clock.advanceMillis(1000);
      while (attempts.get() == before) {
        Thread.sleep(2);
        clock.advanceMillis(1); // The pause may have been set after the last advance.
      }
    }
    assertThat(calls).noneMatch(Future::isDone);

    clock.advanceMillis(16_000);
    for (Future<Object> call : calls) {
      assertThatThrownBy(() -> call.get(60, SECONDS))
          .cause()
          .isInstanceOf(SQLTransientConnectionException.class)
          .hasMessageStartingWith("Sluice:")
          .hasMessageNotContaining("sorry")
          .hasRootCauseMessage("sorry");
    }
    assertThat(attempts.get()).isLessThan(25);
    assertThat(gate().active()).isZero();
  }

  @Test
  void anotherErrorOnARetryIsThrownAsItIs() throws Exception {
    Future<Object> call = threads.submit(this::connect);
    await(() -> attempts.get() == 1 && gate().limit() == 1);
    refusal = "28P01";
    clock.advanceMillis(1000);
    assertThatThrownBy(() -> call.get(60, SECONDS))
        .cause()
        .hasFieldOrPropertyWithValue("SQLState", "28P01");
    assertThat(attempts).hasValue(2);
    assertThat(gate().active()).isZero();
  }

  @Test
  void anInterruptEndsThePause() throws Exception {
    Future<Object> call = threads.submit(this::connect);
    await(() -> attempts.get() == 1 && gate().limit() == 1);
    call.cancel(true);
    await(() -> gate().active() == 0);
    assertThat(attempts).hasValue(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"mode=observe", "jdbc.limit=off"})
  void anUnenforcedRefusalPassesThrough(String setting) {
    resources.apply(Settings.of(setting));
    assertThatThrownBy(this::connect).hasMessage("sorry");
    assertThat(gate().limit()).isGreaterThan(1);
  }

  @Override
  public boolean isServerFull(SQLException error) {
    return error.getSQLState().equals(ServerLimit.TOO_MANY_CONNECTIONS);
  }

  @Override
  public boolean opened(Object connection, Ticket ticket) {
    guard.follow(connection, ticket, Recovery.NONE);
    return true;
  }

  private Object connect() throws SQLException {
    Hook.Around enter = (driver, arguments) -> guard.connect("jdbc:test://db:1", this::open);
    Hook.Exit exit = (Hook.Exit) enter.apply(this, new Object[0]);
    Object connection;
    try {
      connection = open();
    } catch (SQLException refused) {
      connection = exit.apply(null, refused);
      if (connection == null) {
        throw refused;
      }
      return connection;
    }
    return exit.apply(connection, null);
  }

  private Object open() throws SQLException {
    attempts.incrementAndGet();
    if (!slots.tryAcquire()) {
      throw new SQLException("sorry", refusal);
    }
    return new Object();
  }

  private void close(Object connection) throws Exception {
    Hook.Exit exit = guard.close(connection, new Object[0]);
    slots.release();
    exit.exit(null, null);
  }

  private Gate gate() {
    return resources.all().iterator().next().gate();
  }

  private static void await(BooleanSupplier condition) throws InterruptedException {
    while (!condition.getAsBoolean()) {
      Thread.sleep(2);
    }
  }
}
