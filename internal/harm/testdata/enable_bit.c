#define CONTROL (*(volatile unsigned char *)0x40)
void isr(void) {
#if BROKEN == 1 /* another bit, which main's write brings back */
    CONTROL &= ~0x01;
#else
    CONTROL &= ~0x20;
#endif
}
void main(void) { for (;;) CONTROL |= 0x20; }
