package dev.sluice.it.guest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.it.harness.Fork;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/**
 * The JVM puts the jar on the application's class path, so all of it is the application's affair.
 */
class JarIT {
  private static final String PREMAIN = "dev/sluice/boot/Premain.class";
  private static final int JAVA_8 = 52;

  @AutoClose private final JarFile jar;

  JarIT() throws IOException {
    jar = new JarFile(Fork.AGENT.toFile());
  }

  @Test
  void onlyTheLauncherIsVisible() {
    assertThat(jar.stream().filter(entry -> !entry.isDirectory()).map(JarEntry::getName))
        .filteredOn(
            name ->
                name.endsWith(".class") || !name.matches("sluice-private/.*|META-INF/licenses/.*"))
        .filteredOn(name -> !name.startsWith("dev/sluice/boot/PrivateLoader$"))
        .containsExactlyInAnyOrder(
            JarFile.MANIFEST_NAME, PREMAIN, "dev/sluice/boot/PrivateLoader.class");
  }

  @Test
  void manifestAsksForRetransformationAndExtendsNoClassPath() throws IOException {
    Attributes manifest = jar.getManifest().getMainAttributes();
    assertThat(manifest.getValue("Premain-Class")).isEqualTo("dev.sluice.boot.Premain");
    assertThat(manifest.getValue("Can-Retransform-Classes")).isEqualTo("true");
    assertThat(manifest.keySet())
        .map(Object::toString)
        .doesNotContain("Boot-Class-Path", "Class-Path");
  }

  @Test
  void entryPointIsJava8Bytecode() throws IOException {
    try (InputStream in = jar.getInputStream(jar.getEntry(PREMAIN))) {
      int majorVersion = ByteBuffer.wrap(in.readNBytes(8)).getShort(6);
      assertThat(majorVersion).isEqualTo(JAVA_8);
    }
  }
}
