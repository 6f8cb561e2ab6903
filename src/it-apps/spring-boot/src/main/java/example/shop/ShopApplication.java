package example.shop;

import java.io.IOException;
import java.io.OutputStream;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ConfigurableApplicationContext;

/** Prints {@code port=N} once it serves, and shuts down when its standard input ends. */
@SpringBootApplication
public class ShopApplication {
  public static void main(String[] args) throws IOException {
    try (ConfigurableApplicationContext context =
        SpringApplication.run(ShopApplication.class, args)) {
      System.out.println("port=" + context.getEnvironment().getProperty("local.server.port"));
      System.in.transferTo(OutputStream.nullOutputStream());
    }
  }
}
