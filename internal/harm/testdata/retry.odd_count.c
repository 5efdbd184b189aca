volatile unsigned char sequence, out;
volatile struct { char x, y; } position;
void isr(void) { sequence++; position.x++; position.y--; sequence++; }
void main(void) {
    for (;;) {
        unsigned char x = 0, y, start;
        do {
            start = sequence;
            x = position.x;
            y = position.y;
        } while (start != sequence || (start & 1));
        out = x + y;
    }
}
