//! target = "mcs51"
//! irqs-at-start = "on"
//? PARM_2
/* Functions that call no other share their bytes with the routine that multiplies. */
volatile char first;
volatile int factor = 300, product;
#if FIXED
#pragma nooverlay
#endif
char mix(char x, char y) { return x ^ y; }
void tick(void) __interrupt(1) { first = mix(4, 1); }
void main(void) { product = factor * factor; }
