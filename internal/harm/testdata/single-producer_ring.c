struct item { char a, b; };
static volatile struct { struct item slots[2]; unsigned char head, tail; } ring;
volatile char out;
void isr(void) {
    unsigned char at = ring.head;
#if BROKEN != 1 /* no check for room */
    if ((unsigned char)(at - ring.tail) == 2) return;
#endif
    ring.slots[at & 1].a = at;
    ring.slots[at & 1].b = at;
    ring.head = at + 1;
}
static void take(void) {
    unsigned char at = ring.tail;
    if (at == ring.head) return;
#if BROKEN == 2 /* handed over before it is read */
    ring.tail = at + 1;
    out = ring.slots[at & 1].a - ring.slots[at & 1].b;
#else
    out = ring.slots[at & 1].a - ring.slots[at & 1].b;
    ring.tail = at + 1;
#endif
#if BROKEN == 3 /* a second writer of the head */
    if (out == 0) ring.head = ring.head - 1;
#endif
}
void main(void) {
    for (;;) {
        take();
        take();
    }
}
