volatile struct { char x, y; } halves[2];
volatile unsigned char filling, out, next;
void isr(void) {
    halves[filling].x = ++next;
    halves[filling].y = next;
#if BROKEN == 1 /* the writer swaps, whether or not the reader is done */
    filling ^= 1;
#endif
}
void main(void) {
    for (;;) {
        unsigned char mine = filling;
#if BROKEN == 1
        mine ^= 1;
#elif BROKEN != 2 /* no swap */
        filling = mine ^ 1;
#endif
        out = halves[mine].x - halves[mine].y;
    }
}
