package app;

/** As it was shipped, with a fault. */
public class Till {
  static int total(int cups) {
    return cups + 4;
  }
}
