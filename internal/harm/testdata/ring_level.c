volatile unsigned in = 7, taken = 6;
void show(unsigned);
void isr(void) { if ((in + 1) % 8 != taken) in = (in + 1) % 8; }
static unsigned level(void) {
#if BROKEN == 1 /* error: the index wraps between the test and the difference */
    return in >= taken ? in - taken : 8 + in - taken;
#else
    unsigned at = in;
    return at >= taken ? at - taken : 8 + at - taken;
#endif
}
void main(void) { for (;;) { unsigned n = level(); show(n); if (n) taken = (taken + 1) % 8; } }
