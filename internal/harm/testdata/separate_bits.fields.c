volatile struct { unsigned received : 1, tick : 1; } events;
volatile char out;
void isr(void) { events.tick = 1; }
#if BROKEN == 1 /* the store rewrites the neighbouring bit */
#define CLEAR(bit) bit = 0
#else
#define CLEAR(bit) disable_isr(-1); bit = 0; enable_isr(-1)
#endif
void main(void) {
    for (;;) {
        if (events.received) { CLEAR(events.received); out = 1; }
        if (events.tick) { CLEAR(events.tick); out = 2; }
        CLEAR(events.received);
    }
}
