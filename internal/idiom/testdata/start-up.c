volatile char mode = 1, out;
void isr(void) { mode = 3; }
static void run(void) {
#if BROKEN == 1 /* read back before the loop begins */
    out = mode;
#endif
    for (;;) out = mode;
}
void main(void) {
    mode = 2;
    run();
}
