volatile unsigned char head, tail, out, bytes[4];
void isr(void) {
    unsigned char next = (head + 1) % 4;
    if (next == tail) {
#if BROKEN == 1 /* the producer drops the oldest byte */
        tail = (tail + 1) % 4;
#else
        return;
#endif
    }
    bytes[head] = next;
    head = next;
}
static int available(void) { return head != tail; }
static int take(void) {
    if (head == tail) return -1;
    int byte = bytes[tail];
    tail = (tail + 1) % 4;
    return byte;
}
void main(void) { for (;;) if (available()) out = take(); }
