package dalvik.system;

/** The loader of an installed app. */
public class PathClassLoader extends BaseDexClassLoader {
  static {
    registerAsParallelCapable();
  }

  public PathClassLoader(String dexPath, ClassLoader parent) {
    this(dexPath, null, parent);
  }

  public PathClassLoader(String dexPath, String librarySearchPath, ClassLoader parent) {
    this(dexPath, librarySearchPath, parent, null);
  }

  public PathClassLoader(
      String dexPath, String librarySearchPath, ClassLoader parent, ClassLoader[] libraries) {
    this(dexPath, librarySearchPath, parent, libraries, null);
  }

  /** With shared libraries that are asked before and after its own files. */
  public PathClassLoader(
      String dexPath,
      String librarySearchPath,
      ClassLoader parent,
      ClassLoader[] libraries,
      ClassLoader[] librariesAfter) {
    super(dexPath, librarySearchPath, parent, libraries, librariesAfter);
  }
}
