package dev.sluice.report.alerts;

import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;

import dev.sluice.alert.Alert;
import dev.sluice.alert.Outlet;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Appends alerts as JSON Lines. The file stays open, so that the alert about a process with no
 * descriptor left can still be written.
 */
final class AlertsFile implements Outlet.Destination {
  static final long MOST_BYTES = 10 * 1024 * 1024;

  private final String name;
  private final long mostBytes;
  private final Trouble trouble;

  // Guarded by this.
  private @Nullable FileOutputStream out;
  private @Nullable Object openedKey;

  AlertsFile(String name, long mostBytes, Consumer<String> console) {
    this.name = name;
    this.mostBytes = mostBytes;
    trouble = new Trouble("sluice.alerts.file", console);
  }

  /** Shows a wrong path before there is an alert to lose, and loads what writing one takes. */
  synchronized void prepare() {
    try {
      open(path());
      AlertJson.line(
          new Alert(Instant.now(), Alert.Kind.LEAK, "", "", 1, null, List.of(), List.of()));
    } catch (IOException | InvalidPathException e) {
      fail(e);
    }
  }

  @Override
  public synchronized boolean deliver(Alert alert) {
    try {
      append(path(), AlertJson.line(alert));
      trouble.worked();
      return true;
    } catch (IOException | InvalidPathException e) {
      fail(e);
      return false;
    }
  }

  private Path path() {
    return Path.of(name).toAbsolutePath();
  }

  private void fail(Exception cause) {
    trouble.failed("cannot write " + name + " (" + cause + ")");
  }

  private void append(Path path, byte[] line) throws IOException {
    FileOutputStream file = open(path);
    if (isStream(path)) {
      file.write(line);
      return;
    }
    long size = Files.size(path);
    if (size > 0 && size + line.length > mostBytes) {
      close();
      Path full = path.toRealPath();
      Files.move(full, full.resolveSibling(full.getFileName() + ".1"), REPLACE_EXISTING);
      file = open(path);
      size = Files.size(path);
    }
    try {
      file.write(line);
    } catch (IOException diskFull) {
      try {
        file.getChannel().truncate(size); // Half a line would spoil the next one too.
      } finally {
        close();
      }
      throw diskFull;
    }
  }

  /** Opens the file again if it has been moved or deleted, as by logrotate. */
  private FileOutputStream open(Path path) throws IOException {
    if (out != null && Files.exists(path) && Objects.equals(openedKey, key(path))) {
      return out;
    }
    close();
    Path folder = path.getParent();
    if (folder != null && !Files.isDirectory(folder)) {
      Files.createDirectories(folder);
    }
    boolean torn = !isStream(path) && Files.isReadable(path) && endsInMidLine(path);
    FileOutputStream opened = new FileOutputStream(path.toFile(), true);
    out = opened;
    openedKey = key(path);
    if (torn) {
      opened.write('\n');
    }
    return opened;
  }

  private void close() throws IOException {
    FileOutputStream open = out;
    out = null;
    if (open != null) {
      open.close();
    }
  }

  /**
   * A pipe, a device, or {@code /dev/stdout}, which may lead to a file that is not ours to move.
   */
  private static boolean isStream(Path path) {
    return (path.startsWith("/dev") && !path.startsWith("/dev/shm"))
        || path.startsWith("/proc")
        || (Files.exists(path) && !Files.isRegularFile(path));
  }

  private static @Nullable Object key(Path path) throws IOException {
    return Files.readAttributes(path, BasicFileAttributes.class).fileKey();
  }

  private static boolean endsInMidLine(Path path) throws IOException {
    try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "r")) {
      file.seek(Math.max(0, file.length() - 1));
      int last = file.read();
      return last >= 0 && last != '\n';
    }
  }
}
