package shop;

import host.Host;
import prices.Prices;

/** A plug-in that the host calls, and that calls the host and the other plug-in. */
public class Shop implements Runnable {
  @Override
  public void run() {
    Host.log("the shop sells tea for " + Prices.of("tea"));
  }
}
