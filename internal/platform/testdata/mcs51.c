//! target = "mcs51"
#include "probe.h"
__sfr __at(0x87) PCON;
__sbit __at(0xAF) EA;
__sbit __at(0xA9) ET0;
__sbit __at(0xAC) ES;
__sbit __at(0xBC) PS;

void serial(void) __interrupt(4) { HIT(1); }

void timer(void) __interrupt(1)
{
    if (PS)
        PROBE(1); /* want assertion */
    else
        PROBE(1);
}

void main(void)
{
    ES = 1;
    if (!hits[1]) {
        EA = 1;
        PCON |= 1;
    }
    if (!hits[1])
        PCON |= 1; /* want lost-wakeup */
    __critical { PROBE(1); }
    PROBE(1); /* want assertion */
    ET0 = 1;
    PS = 1;
}
