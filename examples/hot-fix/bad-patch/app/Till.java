package app;

/** The same fix, but the method that Main calls is gone: its result has another type. */
public class Till {
  static long total(int cups) {
    return cups * 4L;
  }
}
