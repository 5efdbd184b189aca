/* FreeRTOS critical sections. */
#include <irqcheck_freertos.h>

void vPortEnterCritical(void)
{
    __irq_atomic_begin();
    MASK();
    BYTE(NESTING)++;
    __irq_atomic_end();
}

void vPortExitCritical(void)
{
    __irq_atomic_begin();
    if (--BYTE(NESTING) == 0)
        UNMASK();
    __irq_atomic_end();
}

ubase ulPortRaiseBASEPRI(void)
{
    u8 saved = BYTE(MASK_BYTE);
    RESTORE(MASKED);
    return saved;
}

void vPortSetBASEPRI(u8 saved) { RESTORE(saved); }
void vPortRaiseBASEPRI(void) { MASK(); }
ubase ulSetInterruptMask(void) { return ulPortRaiseBASEPRI(); }
void vClearInterruptMask(u8 saved) { RESTORE(saved); }
ubase ulPortSetInterruptMask(void) { return ulPortRaiseBASEPRI(); }
void vPortClearInterruptMask(u8 saved) { RESTORE(saved); }
ubase ulSetInterruptMaskFromISR(void) { return ulPortRaiseBASEPRI(); }
void vClearInterruptMaskFromISR(u8 saved) { RESTORE(saved); }

/* The kernel's macros, for programs that declare them as functions. */
void taskENTER_CRITICAL(void) { vPortEnterCritical(); }
void taskEXIT_CRITICAL(void) { vPortExitCritical(); }
void portENTER_CRITICAL(void) { vPortEnterCritical(); }
void portEXIT_CRITICAL(void) { vPortExitCritical(); }
ubase taskENTER_CRITICAL_FROM_ISR(void) { return ulPortRaiseBASEPRI(); }
void taskEXIT_CRITICAL_FROM_ISR(u8 saved) { RESTORE(saved); }
ubase portSET_INTERRUPT_MASK_FROM_ISR(void) { return ulPortRaiseBASEPRI(); }
void portCLEAR_INTERRUPT_MASK_FROM_ISR(u8 saved) { RESTORE(saved); }
void taskDISABLE_INTERRUPTS(void) { MASK(); }
void taskENABLE_INTERRUPTS(void) { UNMASK(); }
void portDISABLE_INTERRUPTS(void) { MASK(); }
void portENABLE_INTERRUPTS(void) { UNMASK(); }
