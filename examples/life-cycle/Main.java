/** Takes a class as far as its first use. */
public class Main {
  static Shape make() {
    return new Square();
  }

  /** Reads a constant, and then makes an instance. */
  public static void main(String[] args) {
    System.out.println(Square.SIDES);
    make();
  }
}
