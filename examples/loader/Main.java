import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;

/** A class is its name and its loader: the same bytes, defined twice, are two classes. */
public class Main {
  /** Defines the classes of one folder itself, and asks its parent only for the rest. */
  static class FolderLoader extends ClassLoader {
    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      Path file = Paths.get("classes", name + ".class");
      if (!Files.exists(file)) {
        return super.loadClass(name, resolve);
      }
      try {
        byte[] bytes = Files.readAllBytes(file);
        return defineClass(name, bytes, 0, bytes.length);
      } catch (IOException e) {
        throw new ClassNotFoundException(name, e);
      }
    }
  }

  /** Makes a greeter from each loader, and tries to treat them alike. */
  public static void main(String[] args) throws Exception {
    Object own = new Greeter();
    Object twin = new FolderLoader().loadClass("Greeter").getConstructor().newInstance();
    System.out.println("One class? " + (own.getClass() == twin.getClass()));
    System.out.println((Greeter) twin);
  }
}
