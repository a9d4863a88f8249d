package prices;

import host.Host;

/** Its next version, which counts in cents. The shop was not built again. */
public class Prices {
  public static long of(String item) {
    Host.log("prices was asked about " + item);
    return 300;
  }
}
