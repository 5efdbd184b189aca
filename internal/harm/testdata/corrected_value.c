volatile unsigned char slots[8], in, out_at, line;
void isr(void) {
    if (out_at == in) return;
    line = slots[out_at];
    out_at = (out_at + 1) % 8;
}
void main(void) {
    for (;;) {
        slots[in] = 'x';
#if BROKEN == 1 /* the index is 8 for a moment */
        if (++in == 8) in = 0;
#elif BROKEN == 2 /* the same in two statements */
        in++;
        in %= 8;
#else
        in = in == 7 ? 0 : in + 1;
#endif
    }
}
