package dev.sluice.adapter.spawn;

import dev.sluice.guard.Hidden;
import dev.sluice.guard.Hook;
import dev.sluice.guard.Library;
import dev.sluice.guard.Scope;
import dev.sluice.support.IdentityTable;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import net.bytebuddy.asm.Advice;

/** The JDK's thread-per-task executor. Woven only where {@code spawn.backlog} is set. */
@Library(id = "spawn", root = "java.util.")
final class Spawners {
  private static final String EXECUTOR = "concurrent.ThreadPerTaskExecutor";
  private static final Scope SCOPE = Scope.of(Spawners.class);
  private static final int LIMIT = SCOPE.spawnBacklog();
  private static final IdentityTable<Backlog> backlogs = new IdentityTable<>();

  private Spawners() {}

  @Hidden(type = "java.util." + EXECUTOR, field = "threads")
  static native Set<Thread> threadsOf(ExecutorService executor);

  @Hook(type = EXECUTOR, method = "start(Ljava/lang/Thread;)V")
  static final class Start {
    @Advice.OnMethodEnter(inline = false)
    static void enter(@Advice.This ExecutorService executor) {
      Set<Thread> running = threadsOf(executor);
      int unfinished = running.size();
      Backlog backlog =
          unfinished < LIMIT
              ? backlogs.get(executor)
              : backlogs.getOrMake(executor, () -> new Backlog(LIMIT, SCOPE.clock()));
      if (backlog != null
          && backlog.isFull(unfinished)
          && SCOPE.isEnforcing()
          // A task that spawns is itself one of those that the others would wait for.
          && !running.contains(Thread.currentThread())
          && Spawner.mayWait(SCOPE)) {
        backlog.awaitRoom(running::size, executor::isShutdown);
      }
    }
  }
}
