//! target = "mcs51"
//! irqs-at-start = "on"
//? register bank 1
/* Two handlers may share a bank only if neither preempts the other. */
__sfr __at(0xB8) IP;
void slow(void) __interrupt(1) __using(1) {}
void fast(void) __interrupt(3) __using(1) {}
void main(void) { IP = FIXED ? 0x0A : 0x08; for (;;) {} }
