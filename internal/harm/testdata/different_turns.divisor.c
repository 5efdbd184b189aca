volatile int count = 4;
int step;
void show(int);
void isr(void) { count = 0; }
void main(void) {
    for (int kept = 0;;) {
        if (!step) { step = (kept = count) != 0; continue; }
#if BROKEN == 1 /* error: the test was in the turn before */
        show(1000 / count);
#else
        show(1000 / kept);
#endif
        step = 0;
    }
}
