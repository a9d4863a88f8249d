/** A superclass, which is loaded and initialized before its subclasses. */
public class Shape {
  static {
    System.out.println("Shape is initialized");
  }
}
