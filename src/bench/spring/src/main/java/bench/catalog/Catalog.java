package bench.catalog;

import java.io.IOException;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/** Prints its port and serves until its input ends. */
@SpringBootApplication
@RestController
public class Catalog {
  private final Products products;

  Catalog(Products products) {
    this.products = products;
  }

  public static void main(String[] args) throws IOException {
    try (var context = SpringApplication.run(Catalog.class, args)) {
      System.out.println(context.getEnvironment().getProperty("local.server.port"));
      System.in.readAllBytes();
    } catch (RuntimeException failure) {
      failure.printStackTrace(); // Spring would only log it, and logging is off.
      throw failure;
    }
  }

  @GetMapping("/products/{id}")
  Product find(@PathVariable long id) {
    return products.findById(id).orElseThrow();
  }
}
