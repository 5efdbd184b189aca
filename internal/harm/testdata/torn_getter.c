volatile unsigned short pulses;
volatile char out;
void isr(void) { pulses++; }
static unsigned short count(void) {
#if BROKEN == 1 /* error: a caller uses the mixture */
    return pulses;
#else
    disable_isr(1);
    unsigned short copy = pulses;
    enable_isr(1);
    return copy;
#endif
}
void main(void) { for (;;) out = count() >= 1000; }
