/* RIOT's control of interrupts. */
#include <irqcheck_kernel.h>

unsigned irq_disable(void) { return save_and_mask(); }
unsigned irq_enable(void) { u8 saved = BYTE(MASK_BYTE); UNMASK(); return saved; }
void irq_restore(u8 saved) { RESTORE(saved); }
u8 irq_is_enabled(void) { return !IS_MASKED(); }
void cortexm_isr_end(void) {}

#ifdef __thumb__
u8 irq_is_in(void) { return BYTE(ACTIVE_NUMBER) != 0; }
#endif
