package app.monitor;

import app.support.Program;
import java.io.FileInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Opens files until the process has no descriptor left. It needs only {@code java.base}. */
public final class FileHoarder {
  private final List<FileInputStream> files = new ArrayList<>();

  public static void main(String[] args) throws Exception {
    Program.serve(new FileHoarder());
  }

  public void hoard() {
    try {
      while (true) {
        files.add(new FileInputStream("command"));
      }
    } catch (IOException noneLeft) {
      Program.figure("files", files.size());
    }
  }
}
