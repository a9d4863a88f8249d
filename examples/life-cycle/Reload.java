import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;

/** Uses a class in a loader of its own, and drops the loader. */
public class Reload {
  static Object last;

  static void use(boolean keep) throws Exception {
    URL[] path = {new File("classes").toURI().toURL()};
    try (URLClassLoader loader = new URLClassLoader(path, null)) {
      Object square = loader.loadClass("Square").getConstructor().newInstance();
      last = keep ? square : null;
    }
  }

  /** With any argument, it keeps an instance by mistake. */
  public static void main(String[] args) throws Exception {
    use(args.length > 0);
    System.gc();
  }
}
