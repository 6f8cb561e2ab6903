package acme.io;

/** A class of a second library, which shading can move apart from the first. */
public final class Wire {
  public String label() {
    return "wire";
  }
}
