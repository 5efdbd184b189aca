volatile char mode = 1, out;
void isr(void) { mode = 3; }
static void run(void) {
    for (;;) out = mode;
}
void main(void) {
    mode = 2;
    run();
}
