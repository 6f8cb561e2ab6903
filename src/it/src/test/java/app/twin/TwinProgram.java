package app.twin;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import app.support.Program;
import app.support.Tasks;
import app.twin.Workload.Hold;
import app.twin.Workload.Nesting;
import app.twin.Workload.Pace;
import app.twin.Workload.Target;
import com.sun.management.UnixOperatingSystemMXBean;
import java.io.FileInputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import javax.management.JMException;
import javax.management.ObjectName;

/** Runs one workload after another, each with pools, clients and threads of its own. */
public final class TwinProgram {
  private static final int WARM_UP_TRIES = 20;
  private static final int COLLECT_AFTER_MILLIS = 150;
  private static final Stay HUNG = new Stay(Pace.AT_SERVER, 600_000, 0, 1);

  private final ScheduledExecutorService timer = Executors.newScheduledThreadPool(3);
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();
  private final List<Thread> hungCallers = new ArrayList<>();
  private Workload workload;
  private Tally tally;
  private Source outer;
  private Source inner;
  private Crew crew;

  public static void main(String[] args) throws Exception {
    // A failed search opens every jar, so that none takes a spare descriptor later.
    ClassLoader.getSystemResource("absent");
    collect();
    Program.serve(new TwinProgram());
    System.exit(0);
  }

  /** Does all that is slow only the first time, so that it is no part of the run. */
  public void prepare(String encoded, String outerOrigin, String innerOrigin) throws Exception {
    workload = Wire.decode(encoded, Workload.class);
    tally = new Tally();
    outer = source(workload.outer(), outerOrigin, workload.surroundings().hungCalls());
    inner = workload.nesting() == Nesting.OTHER ? source(workload.inner(), innerOrigin, 0) : outer;
    crew = closedLater(Crew.of(workload.threads(), () -> warmUp(outer)));
    if (workload.surroundings().spareDescriptors() > 0) {
      openFilesUntil(workload.surroundings().spareDescriptors());
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The first collection has shown that it works.
  public void run(String hungOrigin) throws Exception {
    for (int i = 0; i < workload.surroundings().hungCalls(); i++) {
      Source hung =
          new Downloads(workload.outer(), ((Downloads) outer).client(), hungOrigin, new Tally());
      hungCallers.add(Tasks.start("hung", () -> hung.open(HUNG, Job::complete)));
    }
    if (workload.surroundings().collects()) {
      timer.schedule(TwinProgram::collect, COLLECT_AFTER_MILLIS, MILLISECONDS);
    }
    Hold hold = workload.hold();
    long spellEnd = System.currentTimeMillis() + hold.spellMillis();
    Stay stay = new Stay(hold.pace(), hold.millis(), spellEnd, hold.bodyBytes());
    Job job = new Job(workload, outer, inner, stay, timer, tally);
    tally.begin(workload.threads().tasks());
    for (int i = 0; i < workload.threads().tasks(); i++) {
      crew.executor().execute(job);
    }
    Program.figure("report", Wire.encode(tally.awaitReport()));
  }

  /** Called once the origins have closed, which ends the hung calls. */
  public void tidy() throws Exception {
    for (Thread caller : hungCallers) {
      caller.join();
    }
    hungCallers.clear();
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
    outer = null;
    inner = null;
    crew = null;
    collect();
  }

  private Source source(Target target, String origin, int hungCalls) throws Exception {
    Source source =
        target.library().isJdbc()
            ? Transactions.of(target, tally)
            : new Downloads(target, Web.of(target, target.size() + hungCalls), origin, tally);
    warmUp(closedLater(source));
    return source;
  }

  /** Loading a library's classes can take longer than a short timeout. */
  private static void warmUp(Source source) throws Exception {
    for (int tries = 1; ; tries++) {
      try {
        Job.callBriefly(source);
        return;
      } catch (Exception e) {
        if (tries == WARM_UP_TRIES) {
          throw e;
        }
      }
    }
  }

  private void openFilesUntil(int spare) throws IOException {
    var system = (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    long free = system.getMaxFileDescriptorCount() - system.getOpenFileDescriptorCount();
    for (; free > spare; free--) {
      closedLater(new FileInputStream("/dev/null"));
    }
  }

  private <T extends AutoCloseable> T closedLater(T resource) {
    opened.push(resource);
    return resource;
  }

  /** The GC log gives this another cause than {@code System.gc()}, so the two can be told apart. */
  private static Object collect() throws JMException {
    return ManagementFactory.getPlatformMBeanServer()
        .invoke(new ObjectName("com.sun.management:type=DiagnosticCommand"), "gcRun", null, null);
  }
}
