package app.redeploy;

import app.support.Program;
import app.support.Tasks;
import com.zaxxer.hikari.HikariDataSource;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.time.Duration;
import java.util.concurrent.Callable;

/** Calls, waits, holds on and leaks, then cleans up as a well-made application would. */
public final class WebApplication {
  private WebApplication() {}

  public static void run(String database, String origin) throws Exception {
    org.h2.Driver.load();
    try (HikariDataSource pool = new HikariDataSource()) {
      pool.setJdbcUrl(database);
      pool.setMaximumPoolSize(1);
      pool.setConnectionTimeout(Duration.ofMinutes(10).toMillis());
      query(pool.getConnection());
      leak(pool::getConnection);
      query(pool.getConnection());
      useHttp(origin);
      query(DriverManager.getConnection(database));
      // No call ever waits for these two, so they are still out when the application ends.
      leak(() -> DriverManager.getConnection(database));
      leak(pool::getConnection);
    }
    org.h2.Driver.unload();
  }

  private static void useHttp(String origin) throws Exception {
    HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    URI quick = URI.create(origin + "/?close");
    URI endless = URI.create(origin + "/?hold=body&close");
    HttpRequest request = HttpRequest.newBuilder(quick).build();
    leak(() -> client.send(HttpRequest.newBuilder(endless).build(), BodyHandlers.ofInputStream()));
    client.sendAsync(request, BodyHandlers.ofString()).get();
    leak(() -> endless.toURL().openStream());
    try (InputStream held = endless.toURL().openStream()) {
      HttpRequest hurried = HttpRequest.newBuilder(quick).timeout(Duration.ofMillis(50)).build();
      Tasks.start("refused", () -> client.send(hurried, BodyHandlers.discarding())).join();
      Program.readLine(); // The test answers once it has seen the hold reported.
    }
    Program.figure(
        "status", ((HttpURLConnection) quick.toURL().openConnection()).getResponseCode());
  }

  private static void query(Connection opened) throws Exception {
    try (Connection connection = opened;
        ResultSet rows = connection.createStatement().executeQuery("SELECT 1")) {
      rows.next();
      rows.getObject(1);
      rows.getMetaData();
    }
  }

  private static void leak(Callable<?> open) throws InterruptedException {
    Tasks.start("leaked", open::call).join();
    System.gc();
  }
}
