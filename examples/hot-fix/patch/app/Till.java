package app;

/** The fix. */
public class Till {
  static int total(int cups) {
    return cups * 4;
  }
}
