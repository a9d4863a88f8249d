package dalvik.system;

import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;

/** Builds the loaders that the command line describes. Only the machine calls it. */
final class Launcher {
  private Launcher() {}

  static ClassLoader create(
      String kind, String[] path, ClassLoader parent, ClassLoader[] before, ClassLoader[] after)
      throws IOException {
    String dexPath = String.join(":", path);
    switch (kind) {
      case "DelegateLastClassLoader":
        return new DelegateLastClassLoader(dexPath, null, parent, before, after);
      case "DexClassLoader":
        return new DexClassLoader(dexPath, null, null, parent);
      case "InMemoryDexClassLoader":
        ByteBuffer[] buffers = new ByteBuffer[path.length];
        for (int i = 0; i < path.length; i++) {
          buffers[i] = ByteBuffer.wrap(Files.readAllBytes(new File(path[i]).toPath()));
        }
        return new InMemoryDexClassLoader(buffers, parent);
      default:
        return new PathClassLoader(dexPath, null, parent, before, after);
    }
  }

  /** Gives a loader the elements of others, as a plug-in framework does by reflection. */
  static void share(ClassLoader host, String[] paths, ClassLoader[] openers) {
    DexPathList[] lists = new DexPathList[openers.length];
    for (int i = 0; i < openers.length; i++) {
      lists[i] = ((BaseDexClassLoader) openers[i]).pathList();
    }
    ((BaseDexClassLoader) host).pathList().shareElements(paths, lists);
  }
}
