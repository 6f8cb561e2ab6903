package app.pools;

import static app.pools.Waiters.PATIENT;

import app.contract.PoolClient;
import app.pools.Waiters.Worker;
import app.support.Program;
import app.support.Tasks;
import app.support.Tasks.Task;
import java.lang.ref.WeakReference;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Semaphore;
import javax.sql.DataSource;

/** What is true of every pool. Each method makes a pool of the library that its argument names. */
public final class EveryPool<P extends DataSource> {
  private static final Semaphore entered = new Semaphore(0);
  private static final Semaphore released = new Semaphore(0);

  private final PoolClient<P> library;

  private EveryPool(PoolClient<P> library) {
    this.library = library;
  }

  public static void main(String[] args) throws Exception {
    Object library = Class.forName(args[0]).getConstructor().newInstance();
    Program.serve(new EveryPool<>((PoolClient<?>) library));
    System.exit(0);
  }

  /** A function of the database, which runs until it is released. */
  public static int pause() {
    entered.release();
    released.acquireUninterruptibly();
    return 1;
  }

  public void identify() throws Exception {
    P pool = library.open(1, PATIENT);
    try (Connection connection = pool.getConnection()) {
      execute(connection, "CREATE TABLE work (label VARCHAR)");
      execute(connection, "CREATE ALIAS pause FOR '" + getClass().getName() + ".pause'");
      Program.figure("database", Inside.call(Inside.pool(), "database"));
    }
    library.shutDown(pool);
  }

  /** Reports the activity after each use, of a borrow that is made for that use alone. */
  public void use() throws Exception {
    P pool = library.open(1, PATIENT);
    try (Connection connection = pool.getConnection()) {
      execute(connection, "SELECT 1");
      reportActivity("own");
    }
    try (Connection connection = pool.getConnection();
        Statement statement = connection.createStatement()) {
      whileRunning("plain", () -> statement.execute("SELECT pause()"));
    }
    try (Connection connection = pool.getConnection();
        PreparedStatement statement = connection.prepareStatement("SELECT pause()")) {
      whileRunning("prepared", statement::executeQuery);
    }
    try (Connection connection = pool.getConnection();
        PreparedStatement statement = connection.prepareCall("CALL pause()")) {
      whileRunning("callable", statement::execute);
    }
    try (Connection connection = pool.getConnection()) {
      Tasks.start("failure", () -> execute(connection, "SELECT missing")).join();
      reportActivity("failed");
    }
    try (Connection connection = pool.getConnection()) {
      connection.setAutoCommit(false);
      reportActivity("next");
      Tasks.start("commit", connection::commit).join();
      reportActivity("committed");
    }
    Worker waiter;
    try (Connection connection = pool.getConnection();
        Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery("SELECT 1")) {
      waiter = Waiters.borrow("waiter", pool);
      Tasks.start("row", rows::next).join();
      reportActivity("read");
    }
    waiter.join();
    library.shutDown(pool);
  }

  public void interrupt() throws Exception {
    P pool = library.open(1, PATIENT);
    try (Connection unused = pool.getConnection()) {
      Worker waiter = Waiters.borrow("interrupted", pool);
      waiter.thread().interrupt();
      waiter.join();
    }
    library.shutDown(pool);
  }

  /** The second borrower gets its permit when the first times out, and the pool is still empty. */
  public void waitTwice(int timeoutMillis) throws Exception {
    P pool = library.open(1, timeoutMillis);
    Waiters.hold(pool).close();
    Program.waitUntil(() -> holders().isEmpty());
    try (Connection unused = Inside.unseen(pool::getConnection)) {
      Worker first = Waiters.borrow("first", pool);
      Thread.sleep(timeoutMillis / 5);
      Waiters.borrow("second", pool).join();
      first.join();
    }
    library.shutDown(pool);
  }

  /** The pool is made smaller while it has two connections, and is then asked for both. */
  public void shrink() throws Exception {
    P pool = library.open(2, 2000);
    Connection held = Waiters.hold(pool);
    Waiters.hold(pool).close();
    library.resize(pool, 1);
    Waiters.borrow("shrunk", pool).join();
    held.close();
    library.shutDown(pool);
  }

  /** A release is missed, and its handle collected, while the slot is idle or lent again. */
  public void missRelease(boolean lendAgain) throws Exception {
    P pool = library.open(1, PATIENT);
    WeakReference<Connection> first = borrowAndReturnUnseen(pool);
    Connection next = lendAgain ? Inside.unseen(pool::getConnection) : null;
    if (next != null) {
      next.setAutoCommit(false);
      execute(next, "INSERT INTO work VALUES ('saved')");
    }
    while (!first.refersTo(null)) {
      System.gc();
    }
    Worker waiter = Waiters.borrow("successor", pool);
    Program.waitUntil(() -> !Waiters.isAtSluice(waiter.thread()));
    if (next != null) {
      Tasks.attempt("committed", next::commit);
      next.close();
    }
    waiter.join();
    library.shutDown(pool);
  }

  private WeakReference<Connection> borrowAndReturnUnseen(P pool) throws Exception {
    Connection connection = pool.getConnection();
    Thread.sleep(2); // Tomcat's pool tells borrows apart by the millisecond.
    Callable<Void> close =
        () -> {
          connection.close();
          return null;
        };
    Inside.unseen(close);
    return new WeakReference<>(connection);
  }

  private static void whileRunning(String name, Task statement) throws Exception {
    Thread thread = Tasks.start("statement", statement);
    entered.acquire();
    reportActivity(name);
    released.release();
    thread.join();
  }

  private static void reportActivity(String name) throws Exception {
    Object activity = Inside.call(holders().get(0), "activity");
    boolean running = (Boolean) Inside.call(activity, "isRunningStatement");
    boolean shared = Inside.call(activity, "otherUser") != null;
    Program.figure(name, (running ? "running" : "idle") + (shared ? ", shared" : ""));
  }

  private static List<?> holders() {
    try {
      return (List<?>) Inside.call(Inside.pool(), "holders");
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  private static void execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }
}
