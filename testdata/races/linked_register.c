// The MSP430's headers declare registers as extern variables. Hardware ends the wait for this one.
//! target = "msp430"
extern volatile unsigned char IFG2;
volatile unsigned char *const flags = &IFG2;
volatile int count;

__attribute__((interrupt(7))) void tick(void) { count = 0; } //@ H

int main(void)
{
    IFG2 = 0;
    while (!*flags)
        ;
    __bis_status_register(8);
    count++; //@ A
}

//= possible access-order A H A
