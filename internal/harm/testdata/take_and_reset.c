volatile unsigned pulses;
void bill(unsigned);
void isr(void) { pulses++; }
void main(void) {
    for (;;) {
#if BROKEN != 1 /* error: a pulse is lost */
        disable_isr(1);
#endif
        unsigned n = pulses;
        pulses = 0;
        enable_isr(1);
        bill(n);
    }
}
