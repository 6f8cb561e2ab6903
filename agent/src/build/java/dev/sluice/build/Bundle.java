package dev.sluice.build;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPath;
import javax.xml.xpath.XPathFactory;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveOutputStream;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.w3c.dom.Document;

/**
 * Rewrites the plain jar into the layout that MANIFEST-notes.md describes. No Maven plugin renames
 * entries without unpacking them; this copies each one still compressed.
 *
 * <p>Arguments: the jar, the run-time class path, the local repository, and the entries' time. Zip
 * files hold local times, so run it in UTC.
 */
public final class Bundle {
  private static final String PRIVATE = "sluice-private/";
  private static final String LICENCES = "META-INF/licenses/";
  private static final String SERVICES = "META-INF/services/";

  private static final Pattern PUBLIC =
      Pattern.compile("META-INF/MANIFEST.MF|dev/sluice/boot/(Premain|PrivateLoader)\\b.*");
  private static final Pattern LEGAL =
      Pattern.compile("(?i)(META-INF/)?(licenses/.*|[^/]*(licen[cs]e|notice|copying)[^/]*)");
  private static final Pattern UNUSED =
      Pattern.compile(
          "module-info.class|META-INF/(MANIFEST.MF|INDEX.LIST|[^/]*\\.(SF|RSA|DSA|EC)"
              + "|(versions|maven|native-image|proguard)/.*)");

  private final ZipArchiveOutputStream out;
  private final Path repository;
  private final long time;
  private final Map<String, Long> checksums = new HashMap<>();
  private final Map<String, ByteArrayOutputStream> services = new TreeMap<>();

  private Bundle(ZipArchiveOutputStream out, Path repository, long time) {
    this.out = out;
    this.repository = repository;
    this.time = time;
  }

  public static void main(String[] args) throws Exception {
    Path jar = Path.of(args[0]);
    Path bundled = Path.of(args[0] + ".part");
    try (ZipArchiveOutputStream out = new ZipArchiveOutputStream(bundled)) {
      Bundle bundle = new Bundle(out, Path.of(args[2]), Instant.parse(args[3]).toEpochMilli());
      bundle.addAgent(jar);
      for (String element : args[1].split(File.pathSeparator, -1)) {
        if (element.endsWith(".jar")) {
          bundle.addLibrary(Path.of(element));
        }
      }
      bundle.addServices();
    }
    Files.move(bundled, jar, ATOMIC_MOVE);
  }

  private void addAgent(Path jar) throws IOException {
    try (ZipFile zip = ZipFile.builder().setPath(jar).get()) {
      for (ZipArchiveEntry entry : files(zip)) {
        String name = entry.getName();
        if (PUBLIC.matcher(name).matches() || name.startsWith(LICENCES)) {
          copy(zip, entry, name);
        } else {
          hide(zip, entry);
        }
      }
    }
  }

  private void addLibrary(Path jar) throws Exception {
    String library = jar.getFileName().toString().replaceFirst("\\.jar$", "");
    boolean licensed = false;
    try (ZipFile zip = ZipFile.builder().setPath(jar).get()) {
      for (ZipArchiveEntry entry : files(zip)) {
        String name = entry.getName();
        if (LEGAL.matcher(name).matches()) {
          copy(zip, entry, LICENCES + library + "/" + name.replaceFirst("^META-INF/", ""));
          licensed |= !name.contains("NOTICE");
        } else if (!UNUSED.matcher(name).matches()) {
          hide(zip, entry);
        }
      }
    }
    if (!licensed) {
      String declared = declaredLicence(jar.resolveSibling(library + ".pom"));
      write(LICENCES + library + "/LICENSE", declared.getBytes(UTF_8));
    }
  }

  /** For a library that ships no licence file: what its POM, or a parent of that, declares. */
  private String declaredLicence(Path pom) throws Exception {
    Document project =
        DocumentBuilderFactory.newDefaultInstance().newDocumentBuilder().parse(pom.toFile());
    XPath path = XPathFactory.newDefaultInstance().newXPath();
    StringBuilder text = new StringBuilder();
    int count = Integer.parseInt(path.evaluate("count(/project/licenses/license)", project));
    for (int i = 1; i <= count; i++) {
      String licence = "/project/licenses/license[" + i + "]/";
      text.append(path.evaluate(licence + "name", project).strip()).append('\n');
      text.append(path.evaluate(licence + "url", project).strip()).append('\n');
    }
    if (count > 0) {
      return text.toString();
    }
    String group = path.evaluate("/project/parent/groupId", project);
    String artifact = path.evaluate("/project/parent/artifactId", project);
    String version = path.evaluate("/project/parent/version", project);
    if (artifact.isEmpty()) {
      throw new IOException(pom + " declares no licence, so its library cannot be bundled");
    }
    return declaredLicence(
        repository.resolve(
            Path.of(
                group.replace('.', '/'), artifact, version, artifact + "-" + version + ".pom")));
  }

  private void hide(ZipFile zip, ZipArchiveEntry entry) throws IOException {
    String name = entry.getName();
    if (name.startsWith(SERVICES)) {
      var providers = services.computeIfAbsent(name, absent -> new ByteArrayOutputStream());
      zip.getInputStream(entry).transferTo(providers);
      providers.write('\n');
    } else {
      copy(zip, entry, PRIVATE + (name.endsWith(".class") ? name + "data" : name));
    }
  }

  private void addServices() throws IOException {
    for (var service : services.entrySet()) {
      write(PRIVATE + service.getKey(), service.getValue().toByteArray());
    }
  }

  private void copy(ZipFile zip, ZipArchiveEntry from, String name) throws IOException {
    Long earlier = checksums.putIfAbsent(name, from.getCrc());
    if (earlier == null) {
      ZipArchiveEntry to = entry(name);
      to.setMethod(from.getMethod());
      to.setCrc(from.getCrc());
      to.setSize(from.getSize());
      to.setCompressedSize(from.getCompressedSize());
      out.addRawArchiveEntry(to, zip.getRawInputStream(from));
    } else if (earlier != from.getCrc()) {
      throw new IOException("Two libraries have different copies of " + from.getName());
    }
  }

  private void write(String name, byte[] content) throws IOException {
    out.putArchiveEntry(entry(name));
    out.write(content);
    out.closeArchiveEntry();
  }

  private ZipArchiveEntry entry(String name) {
    ZipArchiveEntry entry = new ZipArchiveEntry(name);
    entry.setTime(time);
    return entry;
  }

  /** In order of name, whatever order the file system gave; that puts the manifest first. */
  private static List<ZipArchiveEntry> files(ZipFile zip) {
    return Collections.list(zip.getEntries()).stream()
        .filter(entry -> !entry.isDirectory())
        .sorted(Comparator.comparing(ZipArchiveEntry::getName))
        .toList();
  }
}
