//! target = "mcs51"
//? n
/* The header shows which derivative it is, and so which bit enables vector 9. */
__sfr __at(0xA8) IE;
__sfr __at(0xAF) IE2;
volatile char n;
void spi(void) __interrupt(9) { n++; }
void main(void)
{
    IE = 0x80;
    IE2 = 3;
    IE2 &= FIXED ? ~2 : ~1;
    n *= 3;
}
