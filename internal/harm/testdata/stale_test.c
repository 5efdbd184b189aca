volatile int waiting, sending;
int more(void);
void send(void);
void isr(void) { if (!sending) return; if (--waiting) send(); else sending = 0; }
void main(void) {
    for (;;) {
        if (!more()) continue;
#if BROKEN == 1 /* the queue drains after the test */
        int was_empty = waiting == 0;
        disable_isr(1);
#else
        disable_isr(1);
        int was_empty = waiting == 0;
#endif
        waiting++;
        if (was_empty) { sending = 1; send(); }
        enable_isr(1);
    }
}
