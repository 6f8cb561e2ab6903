package dev.sluice.bridge;

import dev.sluice.library.Hook;
import dev.sluice.library.Plan;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Objects;

/**
 * Weaves a class of the agent's own and throws the result away, to load Byte Buddy before the
 * application needs it.
 *
 * <p>Otherwise it loads inside the first guarded class's loading. If a burst of threads is waiting
 * for that class, the JVM wakes them all for each of the hundreds of classes loaded meanwhile, and
 * the first call takes seconds.
 */
public final class Rehearsal implements Runnable {
  @Override
  public void run() {
    Plan.Type sample = new Plan().type("Bridge");
    sample.around(Hook.Around.KEEP_ALIVE, "add", "load").after((self, result) -> {}, "silence");
    try (InputStream in = Rehearsal.class.getResourceAsStream("Bridge.class")) {
      Weaver.weave(Objects.requireNonNull(in).readAllBytes(), sample.sites(), hook -> 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
