package dev.sluice.monitor;

import dev.sluice.alert.Alert;
import dev.sluice.alert.Frames;
import dev.sluice.call.CallView;
import dev.sluice.call.Caller;
import dev.sluice.call.Resource;
import dev.sluice.call.Resources;
import dev.sluice.settings.Kind;
import dev.sluice.settings.Policy;
import dev.sluice.support.Clock;
import java.util.ArrayList;
import java.util.List;

/** Reports calls that stay open past {@code leak.warn-after}, and their return. */
final class LongHolds {
  private static final int TOP_FRAMES = 4;
  private static final int APPLICATION_FRAMES = 4;

  private final Resources resources;

  LongHolds(Resources resources) {
    this.resources = resources;
  }

  void inspect(Resource resource, long now) {
    if (resources.hasDoubts() && resource.gate().active() > 0) {
      resource.endDoubtful(now - Clock.SECOND); // No hook may be left to end them.
    }
    long warnAfter = resource.policy().warnAfterNanos();
    // An unpooled connection may well be meant to last, or belong to a pool unknown to Sluice.
    boolean mayLast = resource.kind() == Kind.JDBC && !resource.isPool() && !resource.isWanted();
    if (warnAfter == Policy.FOREVER || mayLast || resource.gate().active() == 0) {
      return;
    }
    for (CallView call : resource.holders()) {
      if (now - call.since() > warnAfter
          && !call.isLeaked()
          && call.whenClosed(() -> cameBack(call))) {
        resources
            .alerts()
            .raise(
                Alert.Kind.HELD,
                "long holds",
                resource.name(),
                call.site(),
                () -> describe(call, now));
      }
    }
  }

  private void cameBack(CallView call) {
    String held = Clock.describe(resources.clock().now() - call.since());
    resources
        .alerts()
        .raise(
            Alert.Kind.HELD,
            "long holds that came back",
            call.resource().name(),
            call.site(),
            () -> List.of("came back after " + held + "."));
  }

  private static List<String> describe(CallView call, long now) {
    List<String> lines = new ArrayList<>();
    lines.add(
        "has had a permit out for "
            + Clock.describe(now - call.since())
            + ", longer than "
            + call.resource().policy().key("leak.warn-after")
            + ". It is not proven lost, so it is left alone.");
    Caller holder = call.holder();
    Thread thread = holder == null ? null : holder.liveThread();
    if (holder == null) {
      lines.add("No thread holds it: the client is still running the call.");
    } else if (thread == null) {
      lines.add("Its last known holder, " + holder + ", has ended.");
    } else {
      lines.add("Its holder, " + holder + ", is now " + thread.getState() + ":");
      lines.addAll(sketch(List.of(thread.getStackTrace())));
    }
    return lines;
  }

  /** What the thread is doing, and where in the application it is doing it. */
  private static List<String> sketch(List<StackTraceElement> stack) {
    List<StackTraceElement> application = Frames.ofApplication(stack, APPLICATION_FRAMES);
    List<String> lines = new ArrayList<>();
    boolean skipped = false;
    for (int i = 0; i < stack.size(); i++) {
      boolean shown = i < TOP_FRAMES || application.contains(stack.get(i));
      if (shown) {
        lines.add((skipped ? "  ... at " : "  at ") + Frames.describe(stack.get(i)));
      }
      skipped = !shown;
    }
    return lines.subList(0, Math.min(lines.size(), TOP_FRAMES + APPLICATION_FRAMES));
  }
}
