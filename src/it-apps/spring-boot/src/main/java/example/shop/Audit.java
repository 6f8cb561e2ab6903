package example.shop;

import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

@Service
class Audit {
  private final AuditEntryRepository entries;

  Audit(AuditEntryRepository entries) {
    this.entries = entries;
  }

  @Transactional(propagation = Propagation.REQUIRES_NEW)
  public void record(Purchase purchase) {
    AuditEntry entry = new AuditEntry();
    entry.purchase = purchase.id;
    entries.save(entry);
  }
}
