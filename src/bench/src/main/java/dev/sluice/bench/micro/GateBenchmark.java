package dev.sluice.bench.micro;

import static java.util.Objects.requireNonNull;

import com.alibaba.csp.sentinel.SphU;
import com.alibaba.csp.sentinel.slots.block.BlockException;
import com.alibaba.csp.sentinel.slots.block.RuleConstant;
import com.alibaba.csp.sentinel.slots.block.flow.FlowRule;
import com.alibaba.csp.sentinel.slots.block.flow.FlowRuleManager;
import com.netflix.concurrency.limits.Limiter;
import com.netflix.concurrency.limits.limit.FixedLimit;
import com.netflix.concurrency.limits.limiter.SimpleLimiter;
import dev.sluice.gate.Gate;
import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.bulkhead.BulkheadConfig;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Takes a permit and returns it, on one thread. */
@State(Scope.Benchmark)
public class GateBenchmark {
  private static final int PERMITS = 10;

  private final Gate gate = new Gate(PERMITS);
  private final Bulkhead resilience4j =
      Bulkhead.of("bench", BulkheadConfig.custom().maxConcurrentCalls(PERMITS).build());
  private final dev.failsafe.Bulkhead<Object> failsafe = dev.failsafe.Bulkhead.of(PERMITS);
  private final Limiter<String> netflix =
      SimpleLimiter.newBuilder().limit(FixedLimit.of(PERMITS)).build();

  @Benchmark
  public boolean sluice() {
    return requireNonNull(gate.tryTake(0)).release();
  }

  @Benchmark
  public void resilience4j() {
    resilience4j.acquirePermission();
    resilience4j.onComplete();
  }

  @Benchmark
  public void failsafe() throws InterruptedException {
    failsafe.acquirePermit();
    failsafe.releasePermit();
  }

  @Benchmark
  public void netflix() {
    netflix.acquire("bench").orElseThrow().onSuccess();
  }

  @Benchmark
  public void sentinel(SentinelRules loaded) throws BlockException {
    SphU.entry("bench").exit();
  }

  /** Apart from the rest, since Sentinel starts threads of its own. */
  @State(Scope.Benchmark)
  public static class SentinelRules {
    @Setup
    public void load() {
      FlowRule rule =
          new FlowRule("bench").setGrade(RuleConstant.FLOW_GRADE_THREAD).setCount(PERMITS);
      FlowRuleManager.loadRules(List.of(rule));
    }
  }
}
