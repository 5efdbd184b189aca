//! target = "avr"
//! mcu = "attiny1614"
//? n
/* Handlers of this core leave the I flag set, and only the one of level 1 preempts. */
volatile unsigned char n;
__attribute__((signal)) void __vector_4(void) { n++; }
__attribute__((signal)) void __vector_9(void) { n++; }
int main(void)
{
    *(volatile unsigned char *)0x113 = FIXED ? 5 : 9;
    __asm__ volatile("sei");
    for (;;) {}
}
