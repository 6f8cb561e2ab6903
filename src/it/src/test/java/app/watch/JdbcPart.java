package app.watch;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Reader;
import java.sql.Array;
import java.sql.Blob;
import java.sql.CallableStatement;
import java.sql.Clob;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.DriverManager;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.postgresql.PGConnection;
import org.postgresql.PGStatement;
import org.postgresql.copy.CopyIn;

/** A way to go on using a connection after its handle has been dropped. */
interface JdbcPart {
  /** Long enough that no driver keeps a LOB inside its row. */
  int LOB_SIZE = 100_000;

  /** Returns a check that refers to the part alone, and that is true if the part still works. */
  Callable<Boolean> keep(Connection connection) throws Exception;

  /** The parts that every driver has. They read the one row of the table {@code parts}. */
  static Map<String, JdbcPart> standard() {
    Map<String, JdbcPart> parts = new LinkedHashMap<>();
    parts.put("statement", c -> working(c.createStatement()));
    parts.put("prepared", c -> working(c.prepareStatement("select id from parts")));
    parts.put("result-set", c -> working(row(c, "id")));
    parts.put("database-metadata", c -> working(c.getMetaData()));
    parts.put("catalog-rows", c -> working(c.getMetaData().getSchemas()));
    parts.put("result-set-metadata", c -> working(row(c, "id").getMetaData()));
    parts.put(
        "prepared-metadata",
        c -> working(c.prepareStatement("select id from parts").getMetaData()));
    parts.put(
        "parameter-metadata",
        c ->
            working(c.prepareStatement("select 1 from parts where id = ?").getParameterMetaData()));
    parts.put("blob", c -> working(row(c, "bytes").getBlob(1)));
    parts.put("blob-stream", c -> working(row(c, "bytes").getBlob(1).getBinaryStream()));
    parts.put("one-metadata-of-many", c -> working(oneOfMany(c)));
    parts.put("clob", c -> working(row(c, "letters").getClob(1)));
    parts.put("clob-reader", c -> working(row(c, "letters").getClob(1).getCharacterStream()));
    parts.put("array", c -> working(row(c, "numbers").getArray(1)));
    parts.put("array-as-object", c -> working((Array) row(c, "numbers").getObject(1)));
    parts.put("array-rows", c -> workingRows(row(c, "numbers").getArray(1).getResultSet()));
    parts.put("new-array", c -> working(c.createArrayOf("integer", new Integer[] {1, 2})));
    parts.put("unwrapped", c -> working(c.unwrap(Connection.class).createStatement()));
    return parts;
  }

  static Map<String, JdbcPart> ofH2() {
    Map<String, JdbcPart> parts = standard();
    parts.put("callable", c -> working((PreparedStatement) c.prepareCall("call 1")));
    parts.put("column-stream", c -> working(row(c, "bytes").getBinaryStream(1)));
    parts.put("column-reader", c -> working(row(c, "letters").getCharacterStream(1)));
    parts.put("blob-as-object", c -> working(row(c, "bytes").getObject(1, Blob.class)));
    parts.put("new-blob-writer", c -> working(c.createBlob().setBinaryStream(1)));
    return parts;
  }

  static Map<String, JdbcPart> ofPostgres(String url) {
    Map<String, JdbcPart> parts = standard();
    parts.put("listen", c -> listening(c, url));
    parts.put("cursor", c -> workingRows(cursor(c)));
    parts.put(
        "unwrapped-statement",
        c -> working((Statement) c.createStatement().unwrap(PGStatement.class)));
    return parts;
  }

  /** Pooled only: without a pool, pgjdbc itself closes a connection of which only this is left. */
  static Callable<Boolean> copying(Connection connection) throws SQLException {
    CopyIn copy =
        connection.unwrap(PGConnection.class).getCopyAPI().copyIn("copy parts (id) from stdin");
    return () -> {
      copy.writeToCopy("2\n".getBytes(UTF_8), 0, 2);
      return copy.endCopy() == 1;
    };
  }

  private static Callable<Boolean> listening(Connection connection, String url)
      throws SQLException {
    connection.createStatement().execute("listen news");
    connection.commit();
    PGConnection listener = connection.unwrap(PGConnection.class);
    return () -> {
      try (Connection sender = DriverManager.getConnection(url)) {
        sender.createStatement().execute("notify news");
      }
      return listener.getNotifications(30_000).length > 0;
    };
  }

  private static ResultSetMetaData oneOfMany(Connection connection) throws SQLException {
    List<ResultSetMetaData> all = new ArrayList<>();
    for (int i = 0; i < 50; i++) {
      all.add(row(connection, "id").getMetaData());
    }
    return all.get(all.size() / 2);
  }

  private static ResultSet cursor(Connection connection) throws SQLException {
    CallableStatement call = connection.prepareCall("{? = call open_parts()}");
    call.registerOutParameter(1, Types.REF_CURSOR);
    call.execute();
    return (ResultSet) call.getObject(1);
  }

  private static ResultSet row(Connection connection, String column) throws SQLException {
    ResultSet rows = connection.createStatement().executeQuery("select " + column + " from parts");
    rows.next();
    return rows;
  }

  private static Callable<Boolean> working(Statement statement) {
    return () -> statement.executeQuery("select id from parts").next();
  }

  private static Callable<Boolean> working(PreparedStatement statement) {
    return () -> statement.executeQuery().next();
  }

  private static Callable<Boolean> working(ResultSet rows) {
    return () -> !rows.isClosed() && rows.getMetaData().getColumnCount() > 0;
  }

  private static Callable<Boolean> workingRows(ResultSet rows) {
    return rows::next;
  }

  private static Callable<Boolean> working(DatabaseMetaData metadata) {
    return () -> metadata.getSchemas().next();
  }

  private static Callable<Boolean> working(ResultSetMetaData metadata) {
    // pgjdbc asks the server for this.
    return () -> !metadata.isAutoIncrement(1);
  }

  private static Callable<Boolean> working(ParameterMetaData metadata) {
    return () -> !metadata.getParameterTypeName(1).isEmpty();
  }

  private static Callable<Boolean> working(Blob blob) {
    return () -> blob.getBytes(1, LOB_SIZE).length == LOB_SIZE;
  }

  private static Callable<Boolean> working(Clob clob) {
    return () -> clob.getSubString(1, LOB_SIZE).length() == LOB_SIZE;
  }

  private static Callable<Boolean> working(InputStream stream) {
    return () -> stream.readAllBytes().length == LOB_SIZE;
  }

  private static Callable<Boolean> working(OutputStream stream) {
    return () -> {
      stream.write(new byte[LOB_SIZE]);
      stream.close();
      return true;
    };
  }

  private static Callable<Boolean> working(Reader reader) {
    return () -> new BufferedReader(reader).readLine().length() == LOB_SIZE;
  }

  private static Callable<Boolean> working(Array array) {
    return () -> array.getResultSet().next();
  }
}
