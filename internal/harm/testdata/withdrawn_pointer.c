char buffer[4], *volatile target;
void work(void);
volatile char started;
void isr(void) { if (started) *target = 1; }
void main(void) {
    for (;;) {
        disable_isr(-1);
        target = buffer;
        started = 1;
        enable_isr(-1);
        work();
#if BROKEN != 1 /* the handler still runs */
        disable_isr(-1);
#endif
        target = 0;
    }
}
