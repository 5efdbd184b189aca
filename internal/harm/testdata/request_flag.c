volatile char done, start, out;
void isr(void) { if (start) done = 1; }
void main(void) {
    for (;;) {
        done = 0;
        start = 1;
        if (done) out++;
    }
}
