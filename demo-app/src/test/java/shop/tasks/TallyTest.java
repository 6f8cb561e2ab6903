package shop.tasks;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.SocketException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class TallyTest {
  @Test
  void taskThatNeverEndsHasFailed() throws Exception {
    Tally tally = new Tally(3);
    tally.success();

    Result result = tally.await(Duration.ZERO);

    assertThat(result.failed()).isEqualTo(2);
    assertThat(result.error()).isEqualTo("never finished");
  }

  @Test
  void failuresThatDifferOnlyInFiguresOrWrappersCountTogether() throws Exception {
    Tally tally = new Tally(5);
    tally.failure(new SocketException("reset"));
    tally.failure(new SocketException("reset"));
    tally.failure(new IOException("timed out after 501ms"));
    tally.failure(new IOException("timed out after 502ms"));
    tally.attempt(
        () -> {
          throw new InternalError(new IOException("timed out after 503ms"));
        });

    assertThat(tally.await().error()).isEqualTo("IOException: timed out after...");
  }

  @Test
  void resultSurvivesItsTripBetweenProcesses() throws Exception {
    Tally tally = new Tally(1);
    tally.failure(new IOException("two\nlines"));
    Result result = tally.await();

    assertThat(Result.fromLine(result.toLine())).contains(result);
    assertThat(Result.fromLine(result.withPeak(7).toLine())).contains(result.withPeak(7));
    assertThat(Result.fromLine("a log line")).isEmpty();
  }
}
