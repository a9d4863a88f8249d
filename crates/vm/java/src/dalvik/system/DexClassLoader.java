package dalvik.system;

import java.io.File;

/** A loader for code that was not installed with the app. */
public class DexClassLoader extends BaseDexClassLoader {
  static {
    registerAsParallelCapable();
  }

  /** optimizedDirectory is validated if it is not null, and is otherwise unused. */
  public DexClassLoader(
      String dexPath, String optimizedDirectory, String librarySearchPath, ClassLoader parent) {
    super(
        dexPath,
        optimizedDirectory == null ? null : new File(optimizedDirectory),
        librarySearchPath,
        parent);
  }
}
