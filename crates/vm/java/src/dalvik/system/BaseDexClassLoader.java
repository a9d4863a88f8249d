package dalvik.system;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;

/** What Android's loaders share: a list of dex files, searched after the parent. */
public class BaseDexClassLoader extends ClassLoader {
  static {
    registerAsParallelCapable();
    exposeClassLoaderFields();
  }

  private final DexPathList pathList;

  /** Asked before this loader's own files. Null if there are none. */
  protected final ClassLoader[] sharedLibraryLoaders;

  /** Asked after them. Null if there are none. */
  protected final ClassLoader[] sharedLibraryLoadersAfter;

  /**
   * Loads from the APKs, jars and dex files of a colon-separated path. {@code optimizedDirectory}
   * is validated if it is not null, and is otherwise unused.
   */
  public BaseDexClassLoader(
      String dexPath, File optimizedDirectory, String librarySearchPath, ClassLoader parent) {
    this(dexPath, optimizedDirectory, librarySearchPath, parent, null, null);
  }

  /** The same, with shared libraries. */
  public BaseDexClassLoader(
      String dexPath, String librarySearchPath, ClassLoader parent, ClassLoader[] libraries) {
    this(dexPath, null, librarySearchPath, parent, libraries, null);
  }

  /** The same, with shared libraries on both sides. */
  public BaseDexClassLoader(
      String dexPath,
      String librarySearchPath,
      ClassLoader parent,
      ClassLoader[] libraries,
      ClassLoader[] librariesAfter) {
    this(dexPath, null, librarySearchPath, parent, libraries, librariesAfter);
  }

  private BaseDexClassLoader(
      String dexPath,
      File optimizedDirectory,
      String librarySearchPath,
      ClassLoader parent,
      ClassLoader[] libraries,
      ClassLoader[] librariesAfter) {
    super(parent);
    sharedLibraryLoaders = libraries == null ? null : libraries.clone();
    sharedLibraryLoadersAfter = librariesAfter == null ? null : librariesAfter.clone();
    pathList = new DexPathList(this, dexPath, librarySearchPath, optimizedDirectory);
  }

  /** Loads from the remaining bytes of each buffer. */
  public BaseDexClassLoader(ByteBuffer[] dexFiles, String librarySearchPath, ClassLoader parent) {
    super(parent);
    sharedLibraryLoaders = null;
    sharedLibraryLoadersAfter = null;
    pathList = new DexPathList(this, dexFiles, librarySearchPath);
  }

  /** Lets reflection reach ClassLoader.parent, as plug-in frameworks expect. */
  private static native void exposeClassLoaderFields();

  final DexPathList pathList() {
    return pathList;
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    List<Throwable> suppressed = new ArrayList<>();
    Class<?> found = findShared(sharedLibraryLoaders, name);
    if (found == null) {
      found = pathList.findClass(name, suppressed);
    }
    if (found == null) {
      found = findShared(sharedLibraryLoadersAfter, name);
    }
    if (found != null) {
      return found;
    }
    ClassNotFoundException missing =
        new ClassNotFoundException("Didn't find class \"" + name + "\" on path: " + pathList);
    for (Throwable cause : suppressed) {
      missing.addSuppressed(cause);
    }
    throw missing;
  }

  private static Class<?> findShared(ClassLoader[] libraries, String name) {
    for (ClassLoader library : orNone(libraries)) {
      try {
        return library.loadClass(name);
      } catch (ClassNotFoundException absent) {
        continue;
      }
    }
    return null;
  }

  private static ClassLoader[] orNone(ClassLoader[] libraries) {
    return libraries == null ? new ClassLoader[0] : libraries;
  }

  @Override
  protected URL findResource(String name) {
    Enumeration<URL> all = findResources(name);
    return all.hasMoreElements() ? all.nextElement() : null;
  }

  @Override
  protected Enumeration<URL> findResources(String name) {
    List<URL> all = sharedResources(sharedLibraryLoaders, name);
    all.addAll(Collections.list(pathList.findResources(name)));
    all.addAll(sharedResources(sharedLibraryLoadersAfter, name));
    return Collections.enumeration(all);
  }

  private static List<URL> sharedResources(ClassLoader[] libraries, String name) {
    List<URL> all = new ArrayList<>();
    for (ClassLoader library : orNone(libraries)) {
      try {
        all.addAll(Collections.list(library.getResources(name)));
      } catch (IOException unreadable) {
        continue;
      }
    }
    return all;
  }

  @Override
  public String findLibrary(String name) {
    return pathList.findLibrary(name);
  }

  /** Adds files to the end of the path. */
  public void addDexPath(String dexPath) {
    pathList.addDexPath(dexPath, null);
  }

  /** Adds folders to the end of the path for native libraries. */
  public void addNativePath(Collection<String> libPaths) {
    pathList.addNativePath(libPaths);
  }

  /** This loader's own folders for native libraries, separated by colons. */
  public String getLdLibraryPath() {
    List<String> folders = new ArrayList<>();
    for (File folder : pathList.getNativeLibraryDirectories()) {
      folders.add(folder.getPath());
    }
    return String.join(":", folders);
  }

  @Override
  public String toString() {
    return getClass().getName() + "[" + pathList + "]";
  }
}
