package reports;

import money.Money;

/** A library that ships with its own, older copy of the money library inside its jar. */
public final class Receipt {
  private Receipt() {}

  public static void print(Money total) {
    System.out.println("Total: ".concat(total.toString()));
  }
}
