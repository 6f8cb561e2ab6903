package dev.sluice.it.twin;

import app.twin.Threading;
import app.twin.Workload;
import app.twin.Workload.Hold;
import app.twin.Workload.Surroundings;
import app.twin.Workload.Target;
import app.twin.Workload.Threads;

/** Describes a workload to whoever must find out why it failed. */
final class Words {
  private Words() {}

  static String of(Workload workload) {
    Threads threads = workload.threads();
    return "JDK %d, %s. %d tasks on %s%s call %s. %s%s%s%s"
        .formatted(
            workload.jdk(),
            workload.load(),
            threads.tasks(),
            threads.model(),
            threads.model().hasWorkers() ? " (" + threads.workers() + " threads)" : "",
            target(workload.outer()),
            hold(workload),
            passing(workload),
            nesting(workload),
            surroundings(workload.surroundings()));
  }

  private static String target(Target target) {
    String size = target.library().hasSize() ? "size " + target.size() + ", " : "";
    return "%s (%stimeout %d ms)".formatted(target.library(), size, target.timeoutMillis());
  }

  private static String hold(Workload workload) {
    Hold hold = workload.hold();
    boolean jdbc = workload.outer().library().isJdbc();
    return "Each %s takes %d ms %s%s."
        .formatted(
            jdbc ? "transaction" : "response of " + hold.bodyBytes() + " bytes",
            hold.millis(),
            switch (hold.pace()) {
              case IN_PROGRAM -> "in the program";
              case AT_SERVER -> jdbc ? "in one statement" : "before its headers";
              case STREAMED -> jdbc ? "over several statements" : "to trickle in";
            },
            hold.spellMillis() == 0 ? "" : ", and none ends before " + hold.spellMillis() + " ms");
  }

  private static String passing(Workload workload) {
    Threading model = workload.threads().model();
    if (model == Threading.ASYNC || model == Threading.SUSPENDING) {
      return "";
    }
    return switch (workload.passing()) {
      case KEPT -> " The method that opens it uses it.";
      case RETURNED -> " A helper method opens it for its caller.";
      case STORED -> " A helper method opens it and leaves it in a field for its caller.";
      case LENT -> " The task hands it to a thread, which it joins.";
      case GIVEN -> " The task hands it to a thread, and moves on.";
    };
  }

  private static String nesting(Workload workload) {
    return switch (workload.nesting()) {
      case NONE -> "";
      case SAME -> " A second call goes to the same place.";
      case OTHER -> " A second call goes to a separate " + target(workload.inner()) + ".";
    };
  }

  private static String surroundings(Surroundings around) {
    int hung = around.hungCalls();
    int spare = around.spareDescriptors();
    return (hung == 0 ? "" : " Calls that hang at another origin: " + hung + ".")
        + (spare == 0 ? "" : " The program's files leave " + spare + " descriptors.")
        + (around.collects() ? " Garbage is collected meanwhile." : "");
  }
}
