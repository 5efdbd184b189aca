//! target = "stm8"
//? level
/* A word is copied at once, but masked a byte at a time. */
volatile unsigned level = 0xFF, shown;
void adc(void) __interrupt(22) { level++; }
void main(void)
{
    __asm__("rim");
    shown = FIXED ? level : level & 0x3FF;
}
