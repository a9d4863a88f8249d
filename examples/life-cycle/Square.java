/** Says when it is initialized. Reading its constant is no use of it. */
public class Square extends Shape {
  static final int SIDES = 4;

  static {
    System.out.println("Square is initialized");
  }
}
