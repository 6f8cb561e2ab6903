package dev.sluice.bridge;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import dev.sluice.library.Plan;
import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.luaj.vm2.LuaValue;

/** Weaves every method of a real library, and has the JVM verify each class. */
class WholeLibraryTest {
  /** Jackson's class files have stack frames; LuaJ's are too old for them. */
  @ParameterizedTest
  @ValueSource(classes = {JsonFactory.class, LuaValue.class})
  void everyShapeOfCodeVerifies(Class<?> member) throws Exception {
    for (Plan.Type plan :
        List.of(
            constructors().around(self -> null, (self, arguments) -> null, "*"),
            constructors().after((self, result) -> {}, "*"),
            constructors().keepAlive("*"))) {
      Loom loom = new Loom(plan);
      String prefix = member.getPackageName() + ".";
      ClassLoader loader =
          new ClassLoader(ClassLoader.getPlatformClassLoader()) {
            @Override
            protected Class<?> findClass(String name) throws ClassNotFoundException {
              try {
                byte[] woven = loom.weave(Loom.fileOf(name));
                return defineClass(name, woven, 0, woven.length);
              } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
              }
            }
          };
      List<String> names = classesBeside(member, prefix);
      assertThat(names).hasSizeGreaterThan(100);
      for (String name : names) {
        // Listing a class's methods links it, and so verifies it, without running any of it.
        assertThat(loader.loadClass(name).getDeclaredMethods()).isNotNull();
      }
    }
  }

  private static Plan.Type constructors() {
    return new Plan().type("Any").after((self, none) -> {}, "<init>");
  }

  private static List<String> classesBeside(Class<?> member, String prefix) throws Exception {
    File file = new File(member.getProtectionDomain().getCodeSource().getLocation().toURI());
    try (JarFile jar = new JarFile(file)) {
      return jar.stream()
          .map(JarEntry::getName)
          .filter(name -> name.endsWith(".class"))
          .map(name -> name.replaceFirst("\\.class$", "").replace('/', '.'))
          .filter(name -> name.startsWith(prefix))
          .filter(name -> !name.contains(".luajc.")) // It needs a library that is not here.
          .toList();
    }
  }
}
