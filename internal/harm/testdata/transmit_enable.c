#define CONTROL (*(volatile unsigned char *)0x40)
volatile unsigned char text[4], in, sent, wire;
void isr(void) {
    if (!(CONTROL & 8)) return;
    wire = text[sent];
    sent = (sent + 1) & 3;
    if (sent == in) CONTROL &= ~8;
}
void main(void) {
    disable_isr(1);
    CONTROL = 0;
    enable_isr(1);
    for (;;) {
        unsigned char next = (in + 1) & 3;
        while (next == sent) {}
        text[in] = next;
#if BROKEN != 1 /* the handler empties the ring, and is then switched on again */
        disable_isr(1);
#endif
        in = next;
        CONTROL |= 8;
        enable_isr(1);
    }
}
