package dev.sluice.weave;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import net.bytebuddy.jar.asm.AnnotationVisitor;
import net.bytebuddy.jar.asm.ClassReader;
import net.bytebuddy.jar.asm.ClassVisitor;
import net.bytebuddy.jar.asm.FieldVisitor;
import net.bytebuddy.jar.asm.MethodVisitor;
import net.bytebuddy.jar.asm.Opcodes;
import org.jspecify.annotations.Nullable;

/** What a class file declares and what it refers to, without its code. */
final class Outline extends ClassVisitor {
  // Tags of constants (JVMS 4.4).
  private static final int UTF8 = 1;
  private static final int CLASS = 7;
  private static final int FIELD = 9;
  private static final int INTERFACE_METHOD = 11;

  /** A field or a method, as declared or as referred to. */
  record Member(String owner, String name, String descriptor, int access) {
    boolean isMethod() {
      return descriptor.startsWith("(");
    }

    boolean is(int flag) {
      return (access & flag) != 0;
    }
  }

  /** An annotation of Sluice's, on the class itself or on one of its methods. */
  static final class Note extends AnnotationVisitor {
    final String type;
    final @Nullable Member method;
    private final List<Note> all;
    private final Map<String, List<String>> values = new HashMap<>();
    private String array = "";

    private Note(String descriptor, @Nullable Member method, List<Note> all) {
      super(Opcodes.ASM9);
      type = descriptor.substring(descriptor.lastIndexOf('/') + 1, descriptor.length() - 1);
      this.method = method;
      this.all = all;
      all.add(this);
    }

    List<String> list(String name) {
      return values.getOrDefault(name, List.of());
    }

    String text(String name) {
      return list(name).isEmpty() ? "" : list(name).get(0);
    }

    @Override
    public void visit(@Nullable String name, Object value) {
      List<String> more = new ArrayList<>(list(name == null ? array : name));
      more.add(value.toString());
      values.put(name == null ? array : name, more);
    }

    @Override
    public AnnotationVisitor visitArray(String name) {
      array = name;
      return this;
    }

    @Override
    public AnnotationVisitor visitAnnotation(@Nullable String name, String descriptor) {
      return new Note(descriptor, method, all);
    }
  }

  final String name;
  final List<String> supertypes = new ArrayList<>();
  final List<Member> members = new ArrayList<>();
  final List<Note> notes = new ArrayList<>();

  private final ClassReader reader;
  private final char[] buffer;

  Outline(byte[] file) {
    super(Opcodes.ASM9);
    reader = ClassFiles.open(file);
    buffer = new char[reader.getMaxStringLength()];
    name = reader.getClassName();
    if (reader.getSuperName() != null) {
      supertypes.add(reader.getSuperName());
    }
    supertypes.addAll(List.of(reader.getInterfaces()));
    reader.accept(this, ClassReader.SKIP_CODE | ClassReader.SKIP_DEBUG);
  }

  /** The classes that it names, other than in a descriptor. */
  List<String> classesUsed() {
    List<String> used = new ArrayList<>();
    for (int at : constants(CLASS, CLASS)) {
      String type = reader.readUTF8(at, buffer);
      if (!type.startsWith("[")) {
        used.add(type);
      }
    }
    return used;
  }

  List<Member> membersUsed() {
    List<Member> used = new ArrayList<>();
    for (int at : constants(FIELD, INTERFACE_METHOD)) {
      int signature = reader.getItem(reader.readUnsignedShort(at + 2));
      String owner = reader.readClass(at, buffer);
      used.add(
          new Member(
              owner,
              reader.readUTF8(signature, buffer),
              reader.readUTF8(signature + 2, buffer),
              0));
    }
    return used;
  }

  /** Its names, descriptors and strings. Text that is not ASCII comes out garbled. */
  List<String> texts() {
    List<String> texts = new ArrayList<>();
    for (int at : constants(UTF8, UTF8)) {
      byte[] bytes = reader.readBytes(at + 2, reader.readUnsignedShort(at));
      texts.add(new String(bytes, ISO_8859_1));
    }
    return texts;
  }

  @Override
  public @Nullable AnnotationVisitor visitAnnotation(String descriptor, boolean visible) {
    return noteOf(descriptor, null);
  }

  @Override
  public @Nullable FieldVisitor visitField(
      int access, String field, String descriptor, String signature, Object value) {
    members.add(new Member(name, field, descriptor, access));
    return null;
  }

  @Override
  public @Nullable MethodVisitor visitMethod(
      int access, String method, String descriptor, String signature, String[] exceptions) {
    Member member = new Member(name, method, descriptor, access);
    members.add(member);
    if (!member.is(Opcodes.ACC_NATIVE)) {
      return null;
    }
    return new MethodVisitor(Opcodes.ASM9) {
      @Override
      public @Nullable AnnotationVisitor visitAnnotation(String annotation, boolean visible) {
        return noteOf(annotation, member);
      }
    };
  }

  private @Nullable Note noteOf(String descriptor, @Nullable Member method) {
    return descriptor.startsWith("Ldev/sluice/guard/") ? new Note(descriptor, method, notes) : null;
  }

  /** Where the constants with tags in that range start. */
  private List<Integer> constants(int firstTag, int lastTag) {
    List<Integer> offsets = new ArrayList<>();
    for (int item = 1; item < reader.getItemCount(); item++) {
      int at = reader.getItem(item);
      int tag = at == 0 ? 0 : reader.readByte(at - 1);
      if (tag >= firstTag && tag <= lastTag) {
        offsets.add(at);
      }
    }
    return offsets;
  }
}
