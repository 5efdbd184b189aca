volatile char fresh, data, out;
void isr(void) { data++; fresh = 1; }
void main(void) {
    for (;;) {
        if (!fresh) continue;
        disable_isr(-1);
        out = data;
#if BROKEN == 1 /* new data can come ahead of the clearing */
        enable_isr(-1);
        disable_isr(-1);
#endif
        fresh = 0;
        enable_isr(-1);
    }
}
