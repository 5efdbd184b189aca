//! target = "cortex-m0plus"
//! svd = "testdata/chips/part.svd"
//! isr = ["wrap::5"]
//? n
/* The enable bits of a derived peripheral, in an array of clusters. */
#define MODE(channel) (*(volatile unsigned *)(0x40003010 + 16 * channel))
void NVIC_EnableIRQ(int);
volatile int n;
void wrap(void) { n++; }
int main(void)
{
    NVIC_EnableIRQ(5);
    MODE(1) = FIXED ? 1 : 3;
    n--;
    MODE(0) = 3;
}
