package dev.sluice.monitor;

import dev.sluice.call.CallView;
import dev.sluice.call.HolderGroup;
import dev.sluice.call.Resource;
import dev.sluice.call.Resources;
import dev.sluice.descriptors.Budget;
import dev.sluice.support.Text;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Words a shortage of descriptors: how many are open, of what kinds, and who holds them. */
final class ShortageText {
  private record Calls(String resource, List<CallView> calls) {
    String describe(long now) {
      return Text.count(calls.size(), "call")
          + " to "
          + resource
          + ", mostly from "
          + HolderGroup.of(calls, now).get(0).site();
    }
  }

  private ShortageText() {}

  /** The consequence, if there is one, ends the first sentence. */
  static List<String> of(
      Resources resources, Budget budget, List<Resource> wanted, String consequence, long now) {
    List<String> lines = new ArrayList<>();
    lines.add(
        "are short: "
            + budget.open()
            + " are open and outbound calls wait at "
            + budget.mark()
            + consequence
            + ". Close what holds them, or raise the process's descriptor limit or"
            + " sluice.descriptors.limit.");
    Map<String, Integer> kinds = budget.kinds();
    if (!kinds.isEmpty()) {
      lines.add(
          kinds.entrySet().stream()
              .sorted(Map.Entry.<String, Integer>comparingByValue().reversed())
              .map(kind -> Text.count(kind.getValue(), kind.getKey()))
              .collect(Collectors.joining(", ")));
    }
    lines.add(
        budget.uncovered()
            + " belong to no outbound call: the application's files, inbound sockets, pools and"
            + " clients");
    resources.owners().groups().stream()
        .limit(HolderGroup.MOST_IN_AN_ALERT)
        .forEach(group -> lines.add(group.describe()));
    resources.all().stream()
        .filter(resource -> !resource.isPool() && resource.gate().active() > 0)
        .map(resource -> new Calls(resource.name(), resource.holders()))
        .filter(calls -> !calls.calls.isEmpty())
        .sorted(Comparator.comparingInt(calls -> -calls.calls.size()))
        .limit(HolderGroup.MOST_IN_AN_ALERT)
        .forEach(calls -> lines.add(calls.describe(now)));
    wanted.stream()
        .filter(resource -> !resource.isPool())
        .map(resource -> Map.entry(resource.name(), resource.waiting()))
        .filter(waiters -> waiters.getValue() > 0)
        .sorted(Map.Entry.<String, Integer>comparingByValue().reversed())
        .limit(HolderGroup.MOST_IN_AN_ALERT)
        .forEach(
            waiters ->
                lines.add(
                    Text.count(waiters.getValue(), "call") + " waiting for " + waiters.getKey()));
    return lines;
  }
}
