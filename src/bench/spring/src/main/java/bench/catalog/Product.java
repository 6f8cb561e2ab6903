package bench.catalog;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;

@Entity
public class Product {
  @Id private long id;
  private String name = "";

  public long getId() {
    return id;
  }

  public String getName() {
    return name;
  }
}
