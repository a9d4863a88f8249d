package dalvik.system;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;

/** Builds loaders from a description, and describes them. Only the machine calls it. */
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

  /** The paths or URLs that a loader says it searches, if it is of a kind that can say. */
  static String[] sources(ClassLoader loader) {
    List<String> sources = new ArrayList<>();
    if (loader instanceof BaseDexClassLoader) {
      sources.addAll(((BaseDexClassLoader) loader).pathList().getDexPaths());
    } else if (loader instanceof URLClassLoader) {
      for (URL url : ((URLClassLoader) loader).getURLs()) {
        sources.add(url.toString());
      }
    }
    return sources.toArray(new String[0]);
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
