#define INDEX (*(volatile unsigned char *)0x60)
#define VALUE (*(volatile unsigned char *)0x61)
static void poke(unsigned char index, unsigned char value) { INDEX = index; VALUE = value; }
void isr(void) { poke(7, 1); }
void main(void) {
    for (;;) {
#if BROKEN != 1 /* the value goes to the handler's index */
        disable_isr(1);
#endif
        poke(3, 2);
        enable_isr(1);
    }
}
