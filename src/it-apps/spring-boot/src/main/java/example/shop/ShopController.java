package example.shop;

import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
class ShopController {
  private final Checkout checkout;
  private final Reports reports;

  ShopController(Checkout checkout, Reports reports) {
    this.checkout = checkout;
    this.reports = reports;
  }

  @PostMapping("/purchases/{item}")
  long buy(@PathVariable String item) {
    return checkout.buy(item);
  }

  @GetMapping("/headline")
  String headline() {
    return reports.headline();
  }
}
