package prices;

import host.Host;

/** A plug-in that another plug-in calls. */
public class Prices {
  public static int of(String item) {
    Host.log("prices was asked about " + item);
    return 3;
  }
}
