package dev.sluice.bench.micro;

import static java.util.Objects.requireNonNull;

import bench.app.VirtualThreads;
import dev.sluice.gate.Gate;
import dev.sluice.gate.Patience;
import dev.sluice.gate.Permit;
import dev.sluice.gate.Waiter;
import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.bulkhead.BulkheadConfig;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/**
 * 10,000 virtual threads share 10 permits. Each yields while it holds one, as I/O would make it.
 */
@State(Scope.Benchmark)
@OperationsPerInvocation(CrowdBenchmark.THREADS * CrowdBenchmark.ROUNDS)
@SuppressWarnings("ThreadPriorityCheck")
public class CrowdBenchmark {
  static final int THREADS = 10_000;
  static final int ROUNDS = 20;
  private static final int PERMITS = 10;

  private final Gate gate = new Gate(PERMITS);
  private final Semaphore semaphore = new Semaphore(PERMITS, true);
  private final Bulkhead bulkhead =
      Bulkhead.of(
          "bench",
          BulkheadConfig.custom()
              .maxConcurrentCalls(PERMITS)
              .maxWaitDuration(Duration.ofSeconds(30))
              .build());

  @Benchmark
  public void sluice() throws Exception {
    crowd(
        () -> {
          Permit permit = gate.tryTake(0);
          permit = permit != null ? permit : new Parked().await(gate);
          Thread.yield();
          permit.release();
        });
  }

  @Benchmark
  public void semaphore() throws Exception {
    crowd(
        () -> {
          semaphore.acquireUninterruptibly();
          Thread.yield();
          semaphore.release();
        });
  }

  @Benchmark
  public void resilience4j() throws Exception {
    crowd(
        () -> {
          bulkhead.acquirePermission();
          Thread.yield();
          bulkhead.onComplete();
        });
  }

  private static void crowd(Runnable call) throws Exception {
    VirtualThreads.runAll(
        THREADS,
        () -> {
          for (int i = 0; i < ROUNDS; i++) {
            call.run();
          }
          return call;
        });
  }

  private static final class Parked extends Waiter {
    private final Thread thread = Thread.currentThread();

    Parked() {
      super(System.nanoTime(), Patience.DEFAULT, NO_DEADLINE, 0);
    }

    Permit await(Gate gate) {
      gate.join(this, 0, Integer.MAX_VALUE);
      while (!isDecided()) {
        LockSupport.park();
      }
      return requireNonNull(permit());
    }

    @Override
    protected void wake() {
      LockSupport.unpark(thread);
    }
  }
}
