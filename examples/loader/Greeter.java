/** Says when it is initialized, which happens once for each loader that defines it. */
public class Greeter {
  static {
    String loader = Greeter.class.getClassLoader().getClass().getSimpleName();
    System.out.println("Greeter is initialized in " + loader);
  }
}
