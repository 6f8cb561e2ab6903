package app.watch;

import app.support.Program;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;
import org.apache.ibatis.annotations.Select;
import org.apache.ibatis.mapping.Environment;
import org.apache.ibatis.session.Configuration;
import org.apache.ibatis.session.SqlSessionFactoryBuilder;
import org.apache.ibatis.transaction.jdbc.JdbcTransactionFactory;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.JdbcSettings;
import org.jooq.SQLDialect;
import org.jooq.impl.DSL;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;

/** Leaks a connection through each of several frameworks. */
public final class Frameworks extends Proving {
  /** A MyBatis mapper, implemented by a generated proxy. */
  public interface Numbers {
    @Select("select 1")
    int one();
  }

  private final List<DataSource> pools = new ArrayList<>();
  private HikariDataSource pool;

  public static void main(String[] args) throws Exception {
    Program.serve(new Frameworks());
  }

  public void openPool(String name) {
    pool = Pools.inMemory(name, 2);
    pools.add(pool);
  }

  public void spring() {
    var rows = new JdbcTemplate(pool).queryForStream("select 1", (row, n) -> row.getInt(1));
    Program.figure("one", rows.findFirst().orElseThrow());
  }

  public void lazyProxy() throws SQLException {
    DataSource lazy = new LazyConnectionDataSourceProxy(pool);
    lazy.getConnection().createStatement().execute("select 1");
  }

  public void hibernate() {
    var configuration = new org.hibernate.cfg.Configuration();
    configuration.getProperties().put(JdbcSettings.JAKARTA_NON_JTA_DATASOURCE, pool);
    SessionFactory sessions = configuration.buildSessionFactory();
    sessions.openSession().beginTransaction();
  }

  public void jooq() {
    Program.figure("one", DSL.using(pool, SQLDialect.H2).selectOne().fetchLazy().hasNext());
    // jOOQ keeps the connection in a thread-local until the thread's next query.
    DSL.using(pool, SQLDialect.H2).selectOne().fetch();
  }

  public void mybatis() {
    var configuration =
        new Configuration(new Environment("test", new JdbcTransactionFactory(), pool));
    configuration.addMapper(Numbers.class);
    var session = new SqlSessionFactoryBuilder().build(configuration).openSession();
    Program.figure("one", session.getMapper(Numbers.class).one());
  }
}
