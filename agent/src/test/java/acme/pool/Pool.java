package acme.pool;

import acme.io.Wire;
import java.io.IOException;

/** Stands for a library. It uses nothing that the oldest class files cannot hold. */
public class Pool {
  private final Slot slot = new Slot();
  private int size = 3;

  public String borrow(String who, long timeout) throws IOException {
    if (who.equals("nobody")) {
      throw new IOException("the pool's own");
    }
    StringBuilder receipt = new StringBuilder(who);
    return receipt.append(' ').append(timeout).toString();
  }

  public int waiting() {
    return 1;
  }

  public String connect(Wire wire) {
    return "unseen";
  }

  public int size() {
    return size + slot.use() - 1;
  }
}
