volatile int volts, amps;
int sample(void);
void record(int, int);
void isr(void) { volts = sample(); amps = sample(); }
void main(void) {
    for (;;) {
#if BROKEN != 1 /* halves of two samples */
        disable_isr(1);
#endif
        int v = volts, a = amps;
        enable_isr(1);
        record(v, a);
    }
}
