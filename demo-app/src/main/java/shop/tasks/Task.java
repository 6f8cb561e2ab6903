package shop.tasks;

/** A piece of work that fails by throwing. */
@FunctionalInterface
public interface Task {
  void run() throws Exception;
}
