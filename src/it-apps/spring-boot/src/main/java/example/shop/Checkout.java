package example.shop;

import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
class Checkout {
  private final PurchaseRepository purchases;
  private final Audit audit;

  Checkout(PurchaseRepository purchases, Audit audit) {
    this.purchases = purchases;
    this.audit = audit;
  }

  /** The fault: needs a second connection while it holds the first. */
  @Transactional
  public long buy(String item) {
    Purchase purchase = new Purchase();
    purchase.item = item;
    purchases.save(purchase);
    audit.record(purchase);
    return purchase.id;
  }
}
