/* The core registers and instructions of Cortex-M, under their CMSIS names. */
#include <irqcheck_model.h>

#define IMPLEMENTED (0xFF00 >> __NVIC_PRIO_BITS & 0xFF)

/* Arm's compiler returns what PRIMASK was. */
u32 __disable_irq(void) { u8 was = __IRQCHECK_ARM_COMPILER ? BYTE(FLAG) : 0; CLOSE_FLAG(); return was; }
void __enable_irq(void) { OPEN_FLAG(); }
u32 __get_PRIMASK(void) { return BYTE(FLAG); }
void __set_PRIMASK(u8 value) { BYTE(FLAG) = value & 1; }

void __disable_fault_irq(void) { __irq_mask((void *)FAULT_MASK, 1, 1, 1); }
void __enable_fault_irq(void) { __irq_unmask((void *)FAULT_MASK, 1, 1, 0); }
u32 __get_FAULTMASK(void) { return BYTE(FAULT_MASK); }
void __set_FAULTMASK(u8 value) { BYTE(FAULT_MASK) = value & 1; }

u32 __get_BASEPRI(void) { return BYTE(LEVEL); }
void __set_BASEPRI(u8 value) { BYTE(LEVEL) = value & IMPLEMENTED; }

void __set_BASEPRI_MAX(u8 value)
{
    value &= IMPLEMENTED;
    __irq_atomic_begin();
    /* Zero masks nothing: taking one from both makes it the largest. */
    if ((u8)(value - 1) < (u8)(BYTE(LEVEL) - 1))
        BYTE(LEVEL) = value;
    __irq_atomic_end();
}

u32 __get_IPSR(void) { return BYTE(ACTIVE_NUMBER); }

#define LOAD_EXCLUSIVE(type) {                              \
    __irq_atomic_begin();                                   \
    BYTE(MONITOR) = 1;                                      \
    type value = __atomic_load_n(p, __ATOMIC_SEQ_CST);      \
    __irq_atomic_end();                                     \
    return value;                                           \
}

#define STORE_EXCLUSIVE {                                   \
    __irq_atomic_begin();                                   \
    u8 held = BYTE(MONITOR);                                \
    if (held)                                               \
        __atomic_store_n(p, value, __ATOMIC_SEQ_CST);       \
    BYTE(MONITOR) = 0;                                      \
    __irq_atomic_end();                                     \
    return !held;                                           \
}

u32 __LDREXW(volatile u32 *p) LOAD_EXCLUSIVE(u32)
u16 __LDREXH(volatile u16 *p) LOAD_EXCLUSIVE(u16)
u8 __LDREXB(volatile u8 *p) LOAD_EXCLUSIVE(u8)
u32 __STREXW(u32 value, volatile u32 *p) STORE_EXCLUSIVE
u32 __STREXH(u16 value, volatile u16 *p) STORE_EXCLUSIVE
u32 __STREXB(u8 value, volatile u8 *p) STORE_EXCLUSIVE
void __CLREX(void) { BYTE(MONITOR) = 0; }

void __WFI(void) { __irq_sleep(); }
void __WFE(void) {}
void __SEV(void) {}
void __NOP(void) {}
void __DSB(void) {}
void __DMB(void) {}
void __ISB(void) {}

#define SWAP(x, mask, distance) (((x) & (mask)) << (distance) | ((x) >> (distance) & (mask)))

u32 __model_rev16(u32 x) { return SWAP(x, 0x00FF00FF, 8); }
u32 __model_rev(u32 x) { return __model_rev16(x << 16 | x >> 16); }
u32 __model_clz(u32 x) { return x ? __builtin_clzl(x) : 32; }

u32 __model_rbit(u32 x)
{
    x = SWAP(x, 0x55555555, 1);
    x = SWAP(x, 0x33333333, 2);
    return __model_rev(SWAP(x, 0x0F0F0F0F, 4));
}

/* The same under the names of Arm Compiler 5 and of IAR. */
void __disable_fiq(void) { __disable_fault_irq(); }
void __enable_fiq(void) { __enable_fault_irq(); }
void __disable_interrupt(void) { CLOSE_FLAG(); }
void __enable_interrupt(void) { OPEN_FLAG(); }
u32 __get_interrupt_state(void) { return __get_PRIMASK(); }
void __set_interrupt_state(u8 state) { __set_PRIMASK(state); }
void __clrex(void) { __CLREX(); }
void __wfi(void) { __irq_sleep(); }
void __wfe(void) {}
void __sev(void) {}
void __nop(void) {}
void __no_operation(void) {}
void __dsb(void) {}
void __dmb(void) {}
void __isb(void) {}
void __schedule_barrier(void) {}
u32 __clz(u32 x) { return __model_clz(x); }
u32 __rbit(u32 x) { return __model_rbit(x); }
u32 __rev(u32 x) { return __model_rev(x); }
