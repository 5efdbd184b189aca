volatile char state = 2, out;
void isr(void) { state = 1; disable_isr(1); }
void main(void) {
#if BROKEN == 1 /* the only report may be overwritten */
    state = 0;
#else
    disable_isr(1);
    state = 0;
    enable_isr(1);
#endif
    for (;;)
        if (state == 0) out = 1;
}
