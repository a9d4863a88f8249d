package shop;

import money.Money;

final class Cart {
  private long cents;

  void add(long price) {
    cents += price;
  }

  Money total() {
    return Money.of(cents, "CHF");
  }
}
