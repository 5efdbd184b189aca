volatile unsigned char keys, out;
unsigned char pins(void);
void isr(void) { keys |= pins(); }
static unsigned char take(unsigned char mask) {
#if BROKEN != 1 /* no mask */
    disable_isr(-1);
#endif
    mask &= keys;
    keys ^= mask;
    enable_isr(-1);
    return mask;
}
void main(void) { for (;;) { out = take(1); out = take(2); } }
