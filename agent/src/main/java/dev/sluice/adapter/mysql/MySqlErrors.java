package dev.sluice.adapter.mysql;

import java.sql.SQLException;

/** The error codes that MySQL and MariaDB share. */
public final class MySqlErrors {
  private MySqlErrors() {}

  /** The server's limit, every user's, and the account's, whose code hourly quotas share. */
  public static boolean isServerFull(SQLException error) {
    int code = error.getErrorCode();
    return code == 1040
        || code == 1203
        || (code == 1226 && String.valueOf(error.getMessage()).contains("max_user_conn"));
  }
}
