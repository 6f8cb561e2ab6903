package dev.sluice.spawn;

import dev.sluice.library.Library;
import dev.sluice.library.Member;
import dev.sluice.library.Plan;
import dev.sluice.resource.Resources;
import dev.sluice.support.IdentityTable;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutorService;

/** The JDK's thread-per-task executor. Installed only where {@code spawn.backlog} is set. */
public final class Spawners implements Library {
  /** The first to have that executor, outside a preview. */
  public static final int FIRST_JAVA = 21;

  private static final String EXECUTOR = "concurrent.ThreadPerTaskExecutor";

  @Override
  public String id() {
    return "spawn";
  }

  @Override
  public String root() {
    return "java.util.";
  }

  @Override
  public List<String> classes() {
    return List.of(EXECUTOR);
  }

  @Override
  public void plan(Plan plan, Resources resources) {
    int limit = resources.settings().spawnBacklog().orElseThrow();
    Member.Field threads = Member.field("threads");
    IdentityTable<Backlog> backlogs = new IdentityTable<>();
    plan.type(EXECUTOR)
        .needs("threads")
        .around(
            (executor, arguments) -> {
              Set<?> running = (Set<?>) threads.get(executor);
              int unfinished = running.size();
              Backlog backlog =
                  unfinished < limit
                      ? backlogs.get(executor)
                      : backlogs.getOrMake(executor, () -> new Backlog(limit, resources.clock()));
              if (backlog != null
                  && backlog.isFull(unfinished)
                  && resources.isEnforcing()
                  // A task that spawns is itself one of those that the others would wait for.
                  && !running.contains(Thread.currentThread())
                  && Spawner.mayWait()) {
                backlog.awaitRoom(running::size, ((ExecutorService) executor)::isShutdown);
              }
              return null;
            },
            "start(Ljava/lang/Thread;)V");
  }
}
