//! target = "mcs51"
#define XBYTE ((volatile unsigned char __xdata *)0)
unsigned char rand(void), seen;

void tick(void) __interrupt(1) {}

void main(void)
{
    char __xdata *none = (char __xdata *)0;
    const char __code *flash = (const char __code *)(unsigned)rand();
    seen = *flash;
    seen = *(char __code *)0;
    XBYTE[0] = XBYTE[rand()];
    *(__xdata char *)(unsigned)rand() = 1;
    *(char *)(unsigned)rand() = 1; /* want invalid-access */
    *(char __idata *)0 = 1; /* want invalid-access */
    *none = 1; /* want invalid-access */
}
