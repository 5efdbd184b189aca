#define READY (*(volatile unsigned char *)0x40 & 2)
#define SEND (*(volatile unsigned char *)0x41)
volatile unsigned char message[3];
unsigned char sample(void);
void isr(void) { for (int i = 0; i < 3; i++) message[i] = sample(); }
void main(void) {
    for (;;) {
#if BROKEN != 1 /* half of one message and half of the next */
        disable_isr(1);
#endif
        for (int i = 0; i < 3;) if (READY) SEND = message[i++];
        enable_isr(1);
    }
}
