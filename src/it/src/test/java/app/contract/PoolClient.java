package app.contract;

import java.sql.Connection;
import javax.sql.DataSource;

/** A pool, with the controls that every pool library has in some form. */
public abstract class PoolClient<P extends DataSource> extends JdbcClient {
  private P shared;

  public abstract P open(int size, int timeoutMillis) throws Exception;

  public abstract void resize(P pool, int size) throws Exception;

  /** Has the pool end a borrow by itself, without the handle's {@code close()}. */
  public abstract void takeBack(P pool, Connection borrowed) throws Exception;

  /** The pool's own count of waiting borrowers; -1 if its data source shows none. */
  public long waiting(P pool) throws Exception {
    return -1;
  }

  /** A pool on which {@link #takeBack} works. */
  public P openForTakingBack(int timeoutMillis) throws Exception {
    return open(1, timeoutMillis);
  }

  /** Reaches the driver's connection by the library's own accessors, where it has any. */
  public Connection dig(Connection handle) throws Exception {
    return handle;
  }

  public void shutDown(P pool) throws Exception {
    ((AutoCloseable) pool).close();
  }

  @Override
  protected final Connection connect() throws Exception {
    return shared().getConnection();
  }

  private synchronized P shared() throws Exception {
    if (shared == null) {
      shared = open(SIZE, 60_000);
    }
    return shared;
  }
}
