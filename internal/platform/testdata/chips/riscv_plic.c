//! target = "riscv32"
//? received
/* A claim gives only a source that is enabled. */
#define ENABLES (*(volatile unsigned *)0x0C002000)
#define CLAIM (*(volatile unsigned *)0x0C200004)
volatile int received, counts[4];
__attribute__((interrupt("machine"))) void external(void)
{
    unsigned source = CLAIM;
    counts[source]++;
    if (source == 3)
        received++;
    CLAIM = source;
}
int main(void)
{
    ENABLES = 0x0C;
    __asm__ volatile("csrs mie, %0" : : "r"(0x800));
    __asm__ volatile("csrsi mstatus, 8");
    ENABLES = FIXED ? 0x04 : 0x08;
    received--;
}
