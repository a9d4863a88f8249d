package dalvik.system;

import java.io.IOException;
import java.net.URL;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;

/** A loader that asks the boot loader, then looks in its own files, and asks its parent last. */
public final class DelegateLastClassLoader extends PathClassLoader {
  static {
    registerAsParallelCapable();
  }

  private static final ClassLoader BOOT = loaderOfTheJdk();

  private final boolean delegateResourceLoading;

  private static ClassLoader loaderOfTheJdk() {
    try {
      return getPlatformClassLoader();
    } catch (NoSuchMethodError onJdk8) {
      return new java.net.URLClassLoader(new URL[0], null);
    }
  }

  public DelegateLastClassLoader(String dexPath, ClassLoader parent) {
    this(dexPath, null, parent);
  }

  public DelegateLastClassLoader(String dexPath, String librarySearchPath, ClassLoader parent) {
    this(dexPath, librarySearchPath, parent, true);
  }

  /** Without delegateResourceLoading, the parent is never asked for a resource. */
  public DelegateLastClassLoader(
      String dexPath,
      String librarySearchPath,
      ClassLoader parent,
      boolean delegateResourceLoading) {
    super(dexPath, librarySearchPath, parent);
    this.delegateResourceLoading = delegateResourceLoading;
  }

  public DelegateLastClassLoader(
      String dexPath, String librarySearchPath, ClassLoader parent, ClassLoader[] libraries) {
    this(dexPath, librarySearchPath, parent, libraries, null);
  }

  /** With shared libraries that are asked before and after its own files. */
  public DelegateLastClassLoader(
      String dexPath,
      String librarySearchPath,
      ClassLoader parent,
      ClassLoader[] libraries,
      ClassLoader[] librariesAfter) {
    super(dexPath, librarySearchPath, parent, libraries, librariesAfter);
    delegateResourceLoading = true;
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    Class<?> loaded = findLoadedClass(name);
    if (loaded != null) {
      return loaded;
    }
    try {
      return BOOT.loadClass(name);
    } catch (ClassNotFoundException notInBoot) {
      return loadOwnOrParents(name);
    }
  }

  private Class<?> loadOwnOrParents(String name) throws ClassNotFoundException {
    try {
      return findClass(name);
    } catch (ClassNotFoundException notOwn) {
      try {
        return (getParent() == null ? BOOT : getParent()).loadClass(name);
      } catch (ClassNotFoundException notInParent) {
        throw notOwn;
      }
    }
  }

  private boolean asksParentForResources() {
    return delegateResourceLoading && getParent() != null;
  }

  @Override
  public URL getResource(String name) {
    URL found = BOOT.getResource(name);
    if (found == null) {
      found = findResource(name);
    }
    return found == null && asksParentForResources() ? getParent().getResource(name) : found;
  }

  @Override
  public Enumeration<URL> getResources(String name) throws IOException {
    List<URL> all = Collections.list(BOOT.getResources(name));
    all.addAll(Collections.list(findResources(name)));
    if (asksParentForResources()) {
      all.addAll(Collections.list(getParent().getResources(name)));
    }
    return Collections.enumeration(all);
  }
}
