package money;

/** An amount, in the version of the library that has currencies. */
public final class Money {
  private final long cents;
  private final String currency;

  private Money(long cents, String currency) {
    this.cents = cents;
    this.currency = currency;
  }

  public static Money of(long cents) {
    return of(cents, "EUR");
  }

  public static Money of(long cents, String currency) {
    return new Money(cents, currency);
  }

  @Override
  public String toString() {
    return cents / 100.0 + " " + currency;
  }
}
