package parentage.runtime;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;

/** A loader of a loaders.toml, for class files. */
final class DescribedLoader extends URLClassLoader {
  static {
    registerAsParallelCapable();
  }

  private final boolean childFirst;

  DescribedLoader(String[] path, ClassLoader parent, boolean childFirst, String name)
      throws IOException {
    super(name, new URL[0], parent);
    this.childFirst = childFirst;
    addAll(path);
  }

  /** For JDK 8, whose loaders have no names. */
  DescribedLoader(String[] path, ClassLoader parent, boolean childFirst) throws IOException {
    super(new URL[0], parent);
    this.childFirst = childFirst;
    addAll(path);
  }

  private void addAll(String[] path) throws IOException {
    for (String entry : path) {
      addURL(new File(entry).getCanonicalFile().toURI().toURL());
    }
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    // No loader but the JDK's may define java.*, so one that looked here first could only fail.
    if (childFirst && !name.startsWith("java.")) {
      synchronized (getClassLoadingLock(name)) {
        Class<?> loaded = findLoadedClass(name);
        if (loaded != null) {
          return loaded;
        }
        if (findResource(name.replace('.', '/').concat(".class")) != null) {
          return findClass(name);
        }
      }
    }
    return super.loadClass(name, resolve);
  }

  @Override
  public URL getResource(String name) {
    URL own = childFirst ? findResource(name) : null;
    return own != null ? own : super.getResource(name);
  }

  @Override
  public Enumeration<URL> getResources(String name) throws IOException {
    List<URL> all = Collections.list(super.getResources(name));
    if (childFirst) {
      Collections.rotate(all, Collections.list(findResources(name)).size());
    }
    return Collections.enumeration(all);
  }
}
