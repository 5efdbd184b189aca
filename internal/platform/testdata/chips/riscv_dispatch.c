//! target = "riscv32"
//? ticks
/* One trap entry serves each cause that mie enables. */
#define CSR(op, name, value) __asm__ volatile(op " " name ", %0" : : "r"(value))
volatile int ticks, others;
static void trap(void)
{
    unsigned cause;
    __asm__ volatile("csrr %0, mcause" : "=r"(cause));
    if (cause == 0x80000007) ticks++; else others++;
}
int main(void)
{
    CSR("csrw", "mtvec", trap);
    CSR("csrs", "mie", 0x880);
    CSR("csrs", "mstatus", 8);
    for (;;) {
        CSR("csrc", "mie", FIXED ? 0x80 : 0x800);
        ticks--;
        CSR("csrs", "mie", 0x880);
    }
}
