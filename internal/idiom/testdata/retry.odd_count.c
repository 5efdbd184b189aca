volatile unsigned char sequence, out;
volatile struct { char x, y; } position;
void isr(void) { sequence++; position.x++; position.y--; sequence++; }
void main(void) {
    for (;;) {
        unsigned char x = 0, y, start;
#if BROKEN == 1 /* read ahead of the loop */
        x = position.x;
#endif
        do {
            start = sequence;
#if BROKEN != 1
            x = position.x;
#endif
            y = position.y;
        } while (start != sequence || (start & 1));
        out = x + y;
    }
}
