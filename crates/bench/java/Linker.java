import java.io.File;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;

/** Loads and links every class of some jars on all cores, and initializes none. */
public class Linker extends ClassLoader {
  static {
    registerAsParallelCapable();
  }

  /** One index for all the jars, which is much faster than a search through them. */
  private final Map<String, JarFile> jars = new LinkedHashMap<>();

  private Linker(String[] paths) throws IOException {
    super(getPlatformClassLoader());
    Arrays.sort(paths);
    for (String path : paths) {
      JarFile jar = new JarFile(new File(path), false, JarFile.OPEN_READ, Runtime.version());
      jar.versionedStream()
          .map(JarEntry::getName)
          .filter(name -> name.endsWith(".class") && !name.contains("-"))
          .map(name -> name.substring(0, name.lastIndexOf('.')).replace('/', '.'))
          .forEach(name -> jars.putIfAbsent(name, jar));
    }
  }

  /** It asks its parent last, which spares an exception for each class. */
  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    JarFile jar = jars.get(name);
    if (jar == null) {
      return getParent().loadClass(name);
    }
    synchronized (getClassLoadingLock(name)) {
      Class<?> known = findLoadedClass(name);
      if (known != null) {
        return known;
      }
      try (var in = jar.getInputStream(jar.getEntry(name.replace('.', '/') + ".class"))) {
        byte[] bytes = in.readAllBytes();
        return defineClass(name, bytes, 0, bytes.length);
      } catch (IOException e) {
        throw new ClassNotFoundException(name, e);
      }
    }
  }

  /** The search for a field links its class, and resolves nothing else. */
  private boolean links(String name) {
    try {
      Class<?> type = Class.forName(name, false, this);
      MethodHandles.privateLookupIn(type, MethodHandles.lookup()).findGetter(type, "-", int.class);
      return true;
    } catch (NoSuchFieldException e) {
      return true;
    } catch (ReflectiveOperationException | LinkageError | SecurityException e) {
      return false;
    }
  }

  /** The arguments are the jars. */
  public static void main(String[] args) throws IOException {
    Linker linker = new Linker(args);
    List<String> names = List.copyOf(linker.jars.keySet());
    long linked = names.parallelStream().filter(linker::links).count();
    System.out.println(linked + " of " + names.size() + " classes link");
  }
}
