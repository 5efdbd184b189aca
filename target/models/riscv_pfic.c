/* The functions of WCH's PFIC, which have the names of CMSIS. Priorities are not shifted. */
#include <irqcheck_model.h>

void NVIC_EnableIRQ(u8 irq) { __irq_unmask((u8 *)LINES + irq / 8, 1, 1 << irq % 8, 0xFF); }
void NVIC_DisableIRQ(u8 irq) { __irq_mask((u8 *)LINES + irq / 8, 1, 1 << irq % 8, 0); }
void NVIC_SetPriority(u8 irq, u8 priority) { BYTE(0xE000E400 + irq) = priority; }
void NVIC_SetPendingIRQ(u8 irq) { BYTE(0xE000E200 + irq / 8) = 1 << irq % 8; }
void NVIC_ClearPendingIRQ(u8 irq) { BYTE(0xE000E280 + irq / 8) = 1 << irq % 8; }
void NVIC_SystemReset(void) { __irq_halt(); }
void __disable_irq(void) { CLOSE_FLAG(); }
void __enable_irq(void) { OPEN_FLAG(); }
void __WFI(void) { __irq_sleep(); }
void __WFE(void) {}
void __NOP(void) {}
