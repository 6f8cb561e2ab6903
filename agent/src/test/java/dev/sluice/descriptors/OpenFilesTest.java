package dev.sluice.descriptors;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.UnixOperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OpenFilesTest {
  @TempDir Path root;

  @Test
  void readsTheSoftLimitAndThePortRange() throws IOException {
    write("proc/self/limits", "Max processes  9  9  processes\nMax open files  512  4096  files\n");
    write("proc/sys/net/ipv4/ip_local_port_range", "32768\t60999\n");

    OpenFiles files = new OpenFiles(root);
    assertThat(files.limit()).isEqualTo(512);
    assertThat(files.ephemeralPorts()).isEqualTo(28_232);
  }

  /** Older Linux, then macOS. One entry is the listing's own descriptor. */
  @ParameterizedTest
  @ValueSource(strings = {"proc/self/fd", "dev/fd"})
  void listsTheDirectoryWhereItsSizeIsNoCount(String directory) throws IOException {
    for (int descriptor = 0; descriptor < 6; descriptor++) {
      write(directory + "/" + descriptor, "");
    }
    assertThat(new OpenFiles(root).count()).isEqualTo(5);
  }

  @Test
  void withNeitherDirectoryTheCountIsUnknown() {
    OpenFiles files = new OpenFiles(root);
    assertThat(files.count()).isEqualTo(DescriptorSource.UNKNOWN);
    assertThat(files.ephemeralPorts()).isEqualTo(16_384);
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void agreesWithTheJvmWithAndWithoutProc() {
    var jvm = (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    long open = jvm.getOpenFileDescriptorCount();

    assertThat((long) new OpenFiles().count()).isBetween(open - 4, open + 4);
    assertThat((long) new OpenFiles().limit()).isEqualTo(jvm.getMaxFileDescriptorCount());
    assertThat((long) new OpenFiles(root).limit()).isEqualTo(jvm.getMaxFileDescriptorCount());
  }

  private void write(String path, String text) throws IOException {
    Files.createDirectories(root.resolve(path).getParent());
    Files.writeString(root.resolve(path), text);
  }
}
