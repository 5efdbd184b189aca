//! target = "msp430"
//? n
/* GIE does not keep out the NMI, and the attribute critical is GIE. */
#define NMI_VECTOR 14
volatile int n;
#if FIXED
#define VECTOR 9
#else
#define VECTOR NMI_VECTOR
#endif
__attribute__((interrupt(VECTOR))) void alarm(void) { n++; }
__attribute__((critical)) static void halve(void) { n /= 2; }
int main(void) { __enable_interrupt(); for (;;) halve(); }
