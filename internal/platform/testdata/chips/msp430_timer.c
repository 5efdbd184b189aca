//! target = "msp430"
//? n
/* The first channel of a timer has a vector of its own. */
#define TIMER0_A0_VECTOR 18
extern volatile unsigned TA0CCTL0, TA0CCTL1;
volatile int n;
__attribute__((interrupt(TIMER0_A0_VECTOR))) void tick(void) { n++; }
int main(void)
{
    TA0CCTL0 = TA0CCTL1 = 0x10;
    __enable_interrupt();
    if (FIXED) TA0CCTL0 &= ~0x10; else TA0CCTL1 &= ~0x10;
    n *= 3;
}
