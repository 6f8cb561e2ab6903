package example.shop;

import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.Id;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

@Entity
class AuditEntry {
  @Id @GeneratedValue @Nullable UUID id;

  long purchase;
}
