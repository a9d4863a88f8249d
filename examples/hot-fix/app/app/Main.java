package app;

/** Stays as it was shipped, whatever patch is applied. */
public class Main {
  public static void main(String[] args) {
    System.out.println("3 cups cost " + Till.total(3));
  }
}
