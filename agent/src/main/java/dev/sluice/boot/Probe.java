package dev.sluice.boot;

import dev.sluice.bridge.ClassFiles;
import dev.sluice.library.Plan;
import dev.sluice.library.Selector;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Checks, from class files and without loading any, that a copy of a library fits a plan. */
final class Probe {
  private Probe() {}

  /** The first thing that the plan needs and the copy under {@code root} lacks, if any. */
  static @Nullable String findMissing(Plan plan, String root, Module module) throws IOException {
    for (Plan.Type type : plan.types()) {
      String name = root + type.name();
      byte[] bytes = read(name.replace('.', '/') + ".class", module);
      if (bytes == null) {
        if (type.isRequired()) {
          return name;
        }
        continue;
      }
      Selector member = findMissing(type, bytes);
      if (member != null) {
        return name + "." + member;
      }
    }
    return null;
  }

  private static @Nullable Selector findMissing(Plan.Type type, byte[] bytes) {
    List<Selector> missing = new ArrayList<>(type.requiredMembers());
    if (missing.isEmpty()) {
      return null;
    }
    ClassFiles.open(bytes)
        .accept(
            new ClassVisitor(Opcodes.ASM9) {
              @Override
              public @Nullable FieldVisitor visitField(
                  int access, String name, String descriptor, String signature, Object value) {
                found(name, name);
                return null;
              }

              @Override
              public @Nullable MethodVisitor visitMethod(
                  int access, String name, String descriptor, String signature, String[] throwing) {
                found(name, name + descriptor);
                return null;
              }

              private void found(String name, String member) {
                missing.removeIf(selector -> selector.matches(name, member));
              }
            },
            ClassReader.SKIP_CODE);
    return missing.isEmpty() ? null : missing.get(0);
  }

  private static byte @Nullable [] read(String path, Module module) throws IOException {
    InputStream found = module.getResourceAsStream(path);
    if (found == null && module.isNamed() && module.getClassLoader() != null) {
      found = module.getClassLoader().getResourceAsStream(path); // A library of several modules.
    }
    try (InputStream in = found) {
      return in == null ? null : in.readAllBytes();
    }
  }
}
