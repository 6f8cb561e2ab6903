package dev.sluice.report.meters;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.call.Timings;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.LongStream;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;

class RecorderTest {
  private final Recorder recorder = new Recorder();
  private final Heard heard = new Heard();

  @RepeatedTest(20)
  void aTimerThatArrivesAmongTheFirstCallsHearsEachOnce() {
    CompletableFuture<Void> calls =
        CompletableFuture.runAsync(() -> LongStream.range(0, 2000).forEach(recorder::held));
    recorder.waited(0);
    recorder.attach(heard);
    calls.join();
    assertThat(heard.waits).containsExactly(0L);
    assertThat(heard.holds.stream().sorted().toList())
        .isEqualTo(LongStream.range(0, 2000).boxed().toList());
  }

  @Test
  void whatIsKeptIsBoundedAndCanBeDropped() {
    LongStream.range(0, 3L * Recorder.MOST_KEPT).forEach(recorder::waited);
    recorder.attach(heard);
    assertThat(heard.waits).hasSize(Recorder.MOST_KEPT);

    recorder.dropKept();
    recorder.detach(heard);
    Heard late = new Heard();
    recorder.attach(late);
    recorder.waited(7);
    assertThat(late.waits).containsExactly(7L);
    assertThat(heard.waits).hasSize(Recorder.MOST_KEPT);
  }

  private static final class Heard implements Timings {
    final Queue<Long> waits = new ConcurrentLinkedQueue<>();
    final Queue<Long> holds = new ConcurrentLinkedQueue<>();

    @Override
    public void waited(long nanos) {
      waits.add(nanos);
    }

    @Override
    public void held(long nanos) {
      holds.add(nanos);
    }
  }
}
