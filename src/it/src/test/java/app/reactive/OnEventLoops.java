package app.reactive;

import app.support.Program;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.springframework.web.reactive.function.client.WebClient;
import reactor.blockhound.BlockHound;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;
import reactor.netty.http.HttpResources;

/** Makes every call, the first included, from a Netty event loop that BlockHound watches. */
public final class OnEventLoops {
  private static final List<Throwable> blocked = new CopyOnWriteArrayList<>();

  private final WebClient client = WebClient.create();
  private final Scheduler loops = Schedulers.fromExecutor(HttpResources.get().onServer(true));

  public static void main(String[] args) throws Exception {
    new Socket().close(); // The JDK reads its network settings for the first socket.
    BlockHound.install(
        builder -> builder.blockingMethodCallback(method -> blocked.add(new Error("" + method))));
    Program.serve(new OnEventLoops());
    System.exit(0);
  }

  /** Reports how many calls ended in each way. One that outlasts the time is cancelled. */
  public void burst(String url, int calls, int millis) {
    Mono<String> call =
        client
            .get()
            .uri(url)
            .retrieve()
            .bodyToMono(String.class)
            .thenReturn("ok")
            .timeout(Duration.ofMillis(millis))
            .onErrorResume(failure -> Mono.just(name(failure)))
            .subscribeOn(loops);
    Flux.range(0, calls)
        .flatMap(i -> call, calls)
        .collect(Collectors.groupingBy(outcome -> outcome, Collectors.counting()))
        .block()
        .forEach(Program::figure);
  }

  public void blockOnPurpose() {
    Mono.fromRunnable(() -> LockSupport.parkNanos(1)).subscribeOn(loops).block();
  }

  public void report() {
    blocked.forEach(Throwable::printStackTrace);
    Program.figure("blocked", blocked.size());
  }

  private static String name(Throwable failure) {
    String own = failure.getClass().getSimpleName();
    return failure.getCause() == null ? own : own + "/" + name(failure.getCause());
  }
}
