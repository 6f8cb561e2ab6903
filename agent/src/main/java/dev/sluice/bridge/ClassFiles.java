package dev.sluice.bridge;

import java.nio.ByteBuffer;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;

/** Opens class files of any version. */
public final class ClassFiles {
  private static final int VERSION_OFFSET = 4;

  private ClassFiles() {}

  /**
   * ASM refuses a version newer than itself, which would leave the JDK's own clients unguarded on
   * each new JDK. It looks only when it opens the file, so that is done under an older number.
   */
  public static ClassReader open(byte[] file) {
    ByteBuffer copy = ByteBuffer.wrap(file.clone());
    int version = copy.getInt(VERSION_OFFSET);
    ClassReader reader = new ClassReader(copy.putInt(VERSION_OFFSET, Opcodes.V17).array());
    copy.putInt(VERSION_OFFSET, version);
    return reader;
  }
}
