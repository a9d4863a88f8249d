package shop;

import reports.Receipt;

/** Compiles against money 2.0, and dies when reports.jar comes before money.jar. */
public final class Main {
  private Main() {}

  /** Buys one thing. */
  public static void main(String[] args) {
    Cart cart = new Cart();
    cart.add(1250);
    Receipt.print(cart.total());
  }
}
