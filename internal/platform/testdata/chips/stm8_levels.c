//! target = "stm8"
//? n
/* A handler whose level is lowered can be preempted. */
volatile int n;
void timer(void) __interrupt(23) { n++; }
void serial(void) __interrupt(18) { n++; }
void main(void)
{
    if (!FIXED)
        *(volatile unsigned char *)0x7F75 = 0x7F;
    __asm__("rim");
    for (;;) {}
}
