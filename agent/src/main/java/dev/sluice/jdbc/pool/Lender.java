package dev.sluice.jdbc.pool;

import dev.sluice.library.Hook;
import dev.sluice.resource.Activity;
import dev.sluice.resource.Loan;
import dev.sluice.resource.Recovery;
import dev.sluice.resource.Resource;
import dev.sluice.resource.Ticket;
import dev.sluice.support.IdentityTable;
import java.lang.ref.WeakReference;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes one pool's {@link Loan}s. It is the exit of each borrow that has reserved one. */
final class Lender implements Hook.Exit {
  /** What a pool library must tell for its borrows to be loans. */
  interface Traits {
    /** The pool's own object for the slot. Its class must be in the package of the handle's. */
    Object slotOf(Object handle);

    /** A number in the slot's own state that differs from each borrow to the next. */
    long stampOf(Object slot);

    Recovery recovery(Object slot, long stamp);
  }

  private final PoolGuard guard;
  private final Traits traits;
  private final Resource resource;

  /** Each slot that has had a loan, for as long as the pool keeps it. */
  private final IdentityTable<Slot> slots = new IdentityTable<>();

  Lender(PoolGuard guard, Traits traits, Resource resource) {
    this.guard = guard;
    this.traits = traits;
    this.resource = resource;
    resource.listLoansWith(this::addTickets);
  }

  @Override
  public @Nullable Object exit(@Nullable Object handle, @Nullable Throwable thrown) {
    Slot slot;
    SlotLoan loan;
    long stamp;
    boolean started = false;
    try {
      if (handle == null) {
        return null;
      }
      Object own = traits.slotOf(handle);
      slot = guard.slot(own, resource);
      loan = new SlotLoan(handle, resource, stockOf(slot, own));
      stamp = traits.stampOf(own);
      loan.start();
      started = true;
    } finally {
      if (!started) {
        Loan.cancel(resource);
      }
    }
    slot.lend(loan);
    slot.stamp = stamp; // Only now, so that an earlier loan which was still open never sees it.
    return handle;
  }

  private Stock stockOf(Slot slot, Object own) {
    Stock stock = slot.stock;
    if (stock == null || stock.lender != this) {
      stock = new Stock(this, new WeakReference<>(own), slot, own.getClass().getPackageName());
      slots.put(own, slot);
      slot.stock = stock;
    }
    return stock;
  }

  private void addTickets(List<Ticket> tickets) {
    for (Slot slot : slots.values()) {
      Ticket ticket = slot.ticketOfLoan();
      if (ticket != null && ticket.isOpen()) {
        tickets.add(ticket);
      }
    }
  }

  /** The slot is held weakly, since its last loan outlives the borrow. */
  record Stock(Lender lender, WeakReference<Object> slot, Slot state, String libraryPackage) {}

  /** It is also the exit of the method that gives it back, to save an object. */
  static final class SlotLoan extends Loan implements Hook.Exit {
    private final Stock stock;

    private SlotLoan(Object handle, Resource resource, Stock stock) {
      super(handle, resource);
      this.stock = stock;
    }

    @Override
    public @Nullable Object exit(@Nullable Object result, @Nullable Throwable thrown) {
      release(true);
      return result;
    }

    @Override
    public Recovery recovery() {
      Object slot = stock.slot.get();
      return slot == null ? Recovery.NONE : stock.lender.traits.recovery(slot, stock.state.stamp);
    }

    @Override
    public Activity activity() {
      return stock.state.activity;
    }

    @Override
    public String libraryPackage() {
      return stock.libraryPackage;
    }
  }
}
