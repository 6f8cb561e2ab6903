package app.twin;

import app.twin.Workload.Pace;
import app.twin.Workload.Target;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

/** Calls of one client to one origin. */
record Downloads(Target target, Web client, String origin, Tally tally) implements Source {
  /** With an asynchronous client, what is held is the call under way. */
  @Override
  public Held open(Stay stay, Receiver<Held> receiver) throws Exception {
    if (target.library().isAsync()) {
      return receiver.takeAndReturn(new Call(start(stay), stay));
    }
    long start = System.nanoTime();
    boolean[] answered = {false};
    try {
      InputStream stream =
          ((Web.Blocking) client)
              .get(
                  origin + stay.path(),
                  body -> {
                    answered[0] = true;
                    tally.waitedSince(start);
                    receiver.take(new Body(body, stay, tally));
                  });
      return new Body(stream, stay, tally);
    } finally {
      if (!answered[0]) {
        tally.waitedSince(start);
      }
    }
  }

  /** Starts a whole call. Only for an asynchronous client. */
  CompletableFuture<Void> start(Stay stay) {
    long start = System.nanoTime();
    return ((Web.Async) client)
        .start(origin + stay.path())
        .whenComplete((length, failure) -> tally.waitedSince(start))
        .thenAccept(tally::read);
  }

  @Override
  public void close() throws Exception {
    client.close();
  }

  private static void dwellInProgram(Stay stay) throws InterruptedException {
    if (stay.pace() == Pace.IN_PROGRAM) {
      Thread.sleep(stay.millisFromNow());
    }
  }

  private record Body(InputStream stream, Stay stay, Tally tally) implements Held {
    @Override
    public void dwell() throws InterruptedException {
      dwellInProgram(stay);
    }

    @Override
    public void finish() throws IOException {
      tally.read(stream.transferTo(OutputStream.nullOutputStream()));
    }

    @Override
    public void close() throws IOException {
      stream.close();
    }
  }

  private record Call(CompletableFuture<Void> done, Stay stay) implements Held {
    @Override
    public void dwell() throws InterruptedException {
      dwellInProgram(stay);
    }

    @Override
    public void finish() throws InterruptedException, ExecutionException {
      done.get();
    }

    @Override
    public void close() {}
  }
}
