package host;

import dalvik.system.BaseDexClassLoader;
import dalvik.system.DexClassLoader;
import java.lang.reflect.Field;
import java.util.Arrays;

/** A plug-in framework in small. It appends each plug-in's dex files to its own loader. */
public class Host {
  /** What the host offers to its plug-ins. */
  public static void log(String text) {
    System.out.println("[host] " + text);
  }

  /** Installs the plug-ins that the arguments name, and starts the shop. */
  public static void main(String[] args) throws Exception {
    for (String plugin : args) {
      install(plugin);
    }
    ((Runnable) Class.forName("shop.Shop").getConstructor().newInstance()).run();
  }

  private static void install(String plugin) throws Exception {
    ClassLoader host = Host.class.getClassLoader();
    Field pathList = BaseDexClassLoader.class.getDeclaredField("pathList");
    Field elements = pathList.getType().getDeclaredField("dexElements");
    pathList.setAccessible(true);
    elements.setAccessible(true);

    ClassLoader opener = new DexClassLoader(plugin, null, null, host);
    Object[] own = (Object[]) elements.get(pathList.get(host));
    Object[] added = (Object[]) elements.get(pathList.get(opener));
    Object[] all = Arrays.copyOf(own, own.length + added.length);
    System.arraycopy(added, 0, all, own.length, added.length);
    elements.set(pathList.get(host), all);
    log("installed " + plugin);
  }
}
