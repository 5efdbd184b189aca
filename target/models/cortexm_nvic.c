/* The NVIC and SysTick functions of CMSIS, and those of ST's HAL and of libopencm3. */
#include <irqcheck_model.h>

/* IRQn_Type may be one byte wide. The system exceptions are -16 to -1, and 240 lines follow. */
#define IS_EXTERNAL(irq) ((irq) < 240)
#define ENABLE_BYTE(irq) ((u8 *)LINES + (irq) / 8)
#define PRIORITY_BYTE(irq) ((u8 *)0xE000E400 + (irq) + !IS_EXTERNAL(irq) * (0xED18 - 0xE400 - 244))
#if __ARM_ARCH_ISA_THUMB == 2
#define PRIGROUP (BYTE(0xE000ED0D) & 7)
#else
#define PRIGROUP 0
#endif

void NVIC_EnableIRQ(u8 irq) { if (IS_EXTERNAL(irq)) __irq_unmask(ENABLE_BYTE(irq), 1, 1 << irq % 8, 0xFF); }
void NVIC_DisableIRQ(u8 irq) { if (IS_EXTERNAL(irq)) __irq_mask(ENABLE_BYTE(irq), 1, 1 << irq % 8, 0); }
u32 NVIC_GetEnableIRQ(u8 irq) { return IS_EXTERNAL(irq) && *ENABLE_BYTE(irq) >> irq % 8 & 1; }
void NVIC_SetPriority(u8 irq, u32 priority) { *PRIORITY_BYTE(irq) = priority << (8 - __NVIC_PRIO_BITS); }
u32 NVIC_GetPriority(u8 irq) { return *PRIORITY_BYTE(irq) >> (8 - __NVIC_PRIO_BITS); }
void NVIC_SetPriorityGrouping(u32 group) { *(u32 *)0xE000ED0C = 0x05FA0000 | (group & 7) << 8; }
u32 NVIC_GetPriorityGrouping(void) { return PRIGROUP; }
void NVIC_SystemReset(void) { __irq_halt(); }
void NVIC_SetVector(u8 irq, void *handler) { __irq_install(irq - 256 * !IS_EXTERNAL(irq), handler, 0); }
void NVIC_SetPendingIRQ(u8 irq) { if (IS_EXTERNAL(irq)) BYTE(0xE000E200 + irq / 8) = 1 << irq % 8; }
void NVIC_ClearPendingIRQ(u8 irq) { if (IS_EXTERNAL(irq)) BYTE(0xE000E280 + irq / 8) = 1 << irq % 8; }

u32 NVIC_EncodePriority(u32 group, u32 preempt, u32 sub)
{
    u32 used = (group & 7) + __NVIC_PRIO_BITS;
    u32 sub_bits = (used > 7) * (used - 7);
    return (preempt << sub_bits | (sub & ((1u << sub_bits) - 1))) & ((1u << __NVIC_PRIO_BITS) - 1);
}

u32 SysTick_Config(u32 ticks)
{
    if (ticks - 1 > 0xFFFFFF)
        return 1;
    *(u32 *)0xE000E014 = ticks - 1;
    NVIC_SetPriority(-1, (1u << __NVIC_PRIO_BITS) - 1);
    BYTE(0xE000E010) = 7;
    return 0;
}

/* CMSIS 5 defines the names above as macros for these. */
void __NVIC_EnableIRQ(u8 irq) { NVIC_EnableIRQ(irq); }
void __NVIC_DisableIRQ(u8 irq) { NVIC_DisableIRQ(irq); }
void __NVIC_SetPriority(u8 irq, u32 priority) { NVIC_SetPriority(irq, priority); }
void __NVIC_SetPriorityGrouping(u32 group) { NVIC_SetPriorityGrouping(group); }
void __NVIC_SystemReset(void) { NVIC_SystemReset(); }
void __NVIC_SetVector(u8 irq, void *handler) { NVIC_SetVector(irq, handler); }
void __NVIC_SetPendingIRQ(u8 irq) { NVIC_SetPendingIRQ(irq); }
void __NVIC_ClearPendingIRQ(u8 irq) { NVIC_ClearPendingIRQ(irq); }

void HAL_NVIC_EnableIRQ(u8 irq) { NVIC_EnableIRQ(irq); }
void HAL_NVIC_DisableIRQ(u8 irq) { NVIC_DisableIRQ(irq); }
void HAL_NVIC_SetPendingIRQ(u8 irq) { NVIC_SetPendingIRQ(irq); }
void HAL_NVIC_ClearPendingIRQ(u8 irq) { NVIC_ClearPendingIRQ(irq); }
void HAL_NVIC_SetPriorityGrouping(u32 group) { NVIC_SetPriorityGrouping(group); }

void HAL_NVIC_SetPriority(u8 irq, u32 preempt, u32 sub)
{
    NVIC_SetPriority(irq, NVIC_EncodePriority(NVIC_GetPriorityGrouping(), preempt, sub));
}

/* The names of libopencm3, whose priorities are not shifted. */
void nvic_enable_irq(u8 irq) { NVIC_EnableIRQ(irq); }
void nvic_disable_irq(u8 irq) { NVIC_DisableIRQ(irq); }
void nvic_set_pending_irq(u8 irq) { NVIC_SetPendingIRQ(irq); }
void nvic_clear_pending_irq(u8 irq) { NVIC_ClearPendingIRQ(irq); }
u8 nvic_get_irq_enabled(u8 irq) { return NVIC_GetEnableIRQ(irq); }
void nvic_set_priority(u8 irq, u8 priority) { *PRIORITY_BYTE(irq) = priority; }
