package money;

/** An amount, in the version of the library that knows only euros. */
public final class Money {
  private final long cents;

  private Money(long cents) {
    this.cents = cents;
  }

  public static Money of(long cents) {
    return new Money(cents);
  }

  @Override
  public String toString() {
    return cents / 100.0 + " EUR";
  }
}
