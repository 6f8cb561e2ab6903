package app.watch;

import app.support.Program;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;

/** Keeps parts of resources whose handles are gone, and later tries each part. */
public abstract class Keeping extends Proving {
  private final Map<String, Callable<Boolean>> checks = new LinkedHashMap<>();

  /** Takes the part in a thread that then ends, so that no stack refers to the handle. */
  void keep(String name, Callable<Callable<Boolean>> part) throws Exception {
    FutureTask<Callable<Boolean>> taking = new FutureTask<>(part);
    Thread taker = new Thread(taking, name);
    taker.start();
    taker.join();
    checks.put(name, taking.get());
  }

  /** Reports how many parts were {@code tried}, and the names of the {@code broken} ones. */
  public void useParts() {
    List<String> broken = new ArrayList<>();
    checks.forEach(
        (name, check) -> {
          try {
            if (!check.call()) {
              broken.add(name);
            }
          } catch (Exception e) {
            broken.add(name + ": " + e.toString().lines().findFirst().orElseThrow());
          }
        });
    Program.figure("tried", checks.size());
    Program.figure("broken", broken);
  }
}
