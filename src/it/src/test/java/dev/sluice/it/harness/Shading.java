package dev.sluice.it.harness;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.Remapper;

/** Builds a fat jar as a shading plugin does, with some packages moved under {@code vendor}. */
public final class Shading extends Remapper {
  private final List<String> packages;
  private final Set<String> written = new HashSet<>();

  private Shading(List<String> packages) {
    super(Opcodes.ASM9);
    this.packages = packages;
  }

  /** The jar holds the libraries, and the programs changed to use the moved classes. */
  public static Path jar(List<String> packages, String... libraries) throws IOException {
    Shading shading = new Shading(packages);
    Path jar = Files.createTempFile(Fork.TARGET, "shaded-", ".jar");
    try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(jar))) {
      out.setLevel(0);
      shading.copy(Fork.PROGRAMS, out);
      for (Path library : Libraries.jars(libraries)) {
        try (FileSystem entries = FileSystems.newFileSystem(library)) {
          shading.copy(entries.getPath("/"), out);
        }
      }
    }
    return jar;
  }

  @Override
  public String map(String name) {
    boolean moved = packages.stream().anyMatch(p -> name.startsWith(p.replace('.', '/') + "/"));
    return moved ? "vendor/" + name : name;
  }

  private void copy(Path root, ZipOutputStream out) throws IOException {
    try (Stream<Path> files = Files.walk(root)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        String name = map(root.relativize(file).toString().replace('\\', '/'));
        if (!name.startsWith("META-INF/") && written.add(name)) {
          byte[] bytes = Files.readAllBytes(file);
          out.putNextEntry(new ZipEntry(name));
          out.write(name.endsWith(".class") ? rewrite(bytes) : bytes);
        }
      }
    }
  }

  private byte[] rewrite(byte[] original) {
    ClassWriter writer = new ClassWriter(0);
    new ClassReader(original).accept(new ClassRemapper(writer, this), 0);
    return writer.toByteArray();
  }
}
