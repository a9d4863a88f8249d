package java.lang;

import java.io.IOException;
import java.net.URL;
import java.util.Enumeration;

/** The root of Android's loaders. Here it stands for the whole of the JDK. */
class BootClassLoader extends ClassLoader {
  static {
    registerAsParallelCapable();
  }

  /** The platform loader, which has the JDK's classes and none of the class path's. */
  private final ClassLoader jdk;

  BootClassLoader(ClassLoader jdk) {
    super(null);
    this.jdk = jdk;
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    return jdk.loadClass(name);
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    return findClass(name);
  }

  @Override
  public URL getResource(String name) {
    return jdk.getResource(name);
  }

  @Override
  public Enumeration<URL> getResources(String name) throws IOException {
    return jdk.getResources(name);
  }
}
