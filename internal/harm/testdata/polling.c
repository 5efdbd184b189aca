volatile char busy, out;
void isr(void) { busy = 0; }
static void wait(void) { while (busy) {} }
void main(void) {
    for (;;) {
#if BROKEN == 1 /* the value is used, not waited on */
        busy = 1;
        out = busy;
#else
        busy = 1;
        wait();
#endif
    }
}
