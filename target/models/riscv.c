/* The control and status registers of RISC-V in machine mode. Once inlined, the number of each is constant. */
#include <irqcheck_model.h>

#define MIE ((u32 *)(FLAG - 8))
#define MCAUSE BYTE(FLAG - 4)
/* 0x800 is the view that WCH's cores give user mode of mstatus. */
#define IS_STATUS(csr) (((csr) == 0x300) | ((csr) == 0x800))

u32 __model_csr_read(u16 csr)
{
    if (IS_STATUS(csr))
        return BYTE(FLAG) << 3 | 0x1880;
    if (csr == 0x304)
        return *MIE;
    return csr == 0x342 ? 0x80000000 | MCAUSE : __irq_input();
}

/* Handlers leave mstatus as they find it, so it does not matter that one may arrive between its read and its write. */
u32 __model_csr_write(u16 csr, u32 value)
{
    u32 old = __model_csr_read(csr);
    if (IS_STATUS(csr))
        BYTE(FLAG) = value >> 3 & 1;
    else if (csr == 0x304)
        *MIE = value;
    return old;
}

void __model_set_mtvec(void *entry) { __irq_install(IRQ_NO_LINE, entry, 0); }

u32 __model_csr_set(u16 csr, u32 bits)
{
    u32 old = __model_csr_read(csr);
    if (IS_STATUS(csr) & bits >> 3)
        OPEN_FLAG();
    else if (csr == 0x304)
        __irq_unmask(MIE, 4, bits, -1);
    return old;
}

u32 __model_csr_clear(u16 csr, u32 bits)
{
    u32 old = __model_csr_read(csr);
    if (IS_STATUS(csr) & bits >> 3)
        CLOSE_FLAG();
    else if (csr == 0x304)
        __irq_mask(MIE, 4, bits, 0);
    return old;
}

/* A trap entry finds in mcause one of the interrupts that mie enables, or any if mie is set elsewhere. */
u8 __wrapper_trap_enter(u8 line)
{
    u8 outer = MCAUSE;
    if (line >= 32) {
        line = __irq_input() & 31;
        __irq_assume(!*MIE | (*MIE >> line & 1));
    }
    MCAUSE = line;
    return outer;
}

void __wrapper_trap_leave(u8 outer) { MCAUSE = outer; }
