volatile unsigned char sequence, out;
volatile struct { char x, y; } position;
void isr(void) {
    position.x++;
    position.y--;
#if BROKEN != 1 /* the writer does not count */
    sequence++;
#endif
}
static unsigned char begin(void) { return sequence; }
static int changed(unsigned char start) { return sequence != start; }
void main(void) {
    for (;;) {
        unsigned char start;
        char x, y;
        do {
#if BROKEN == 2 /* read too early */
            x = position.x;
            start = begin();
#else
            start = begin();
            x = position.x;
#endif
#if BROKEN == 3 /* read too late */
        } while (changed(start));
        y = position.y;
#else
            y = position.y;
        } while (changed(start));
#endif
        out = x + y;
    }
}
