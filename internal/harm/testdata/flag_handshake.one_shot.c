volatile unsigned short sample, out;
volatile char done;
void isr(void) {
    sample += 255;
    done = 1;
#if BROKEN != 1 /* the handler stays on */
    disable_isr(-1);
#endif
}
void main(void) {
    for (;;) {
        while (!done) {}
        out = sample;
        done = 0;
        enable_isr(-1);
    }
}
