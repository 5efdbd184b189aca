//! target = "cortex-m0plus"
//! svd = "testdata/chips/part.svd"
//! isr = ["wrap::5"]
//? PWM1->EVENTS
/* The file says which flags a one clears. */
#define EVENTS (*(volatile unsigned *)0x40003004)
void NVIC_EnableIRQ(int);
void wrap(void) { FIXED ? (EVENTS = 1) : (EVENTS |= 1); }
int main(void)
{
    NVIC_EnableIRQ(5);
    while (!(EVENTS & 2)) {}
}
