/* FreeRTOS critical sections. */
#include <irqcheck_freertos.h>

static u8 was_masked;

void vPortEnterCritical(void)
{
    __irq_atomic_begin();
#if STACKS_FLAG
    if (!BYTE(NESTING))
        was_masked = !FLAG_IS_OPEN();
#else
    IN_TASK();
#endif
    MASK();
    BYTE(NESTING)++;
    __irq_atomic_end();
}

/* The count is zero already if the task has blocked in the section. */
void vPortExitCritical(void)
{
    __irq_atomic_begin();
    u8 depth = BYTE(NESTING);
    BYTE(NESTING) = depth - (depth != 0);
#if STACKS_FLAG
    if (depth <= 1 && !was_masked)
#else
    if (depth <= 1 && !(STAYS_MASKED && BYTE(STOPPED)))
#endif
        UNMASK();
    __irq_atomic_end();
}

ubase ulPortRaiseBASEPRI(void) { return save_and_mask(); }
void vPortSetBASEPRI(u8 saved) { RESTORE(saved); }
void vPortRaiseBASEPRI(void) { MASK(); }
ubase ulSetInterruptMask(void) { return save_and_mask(); }
void vClearInterruptMask(u8 saved) { RESTORE(saved); }
ubase ulPortSetInterruptMask(void) { return save_and_mask(); }
void vPortClearInterruptMask(u8 saved) { RESTORE(saved); }
ubase ulSetInterruptMaskFromISR(void) { return save_and_mask(); }
void vClearInterruptMaskFromISR(u8 saved) { RESTORE(saved); }

/* The kernel's macros, for programs that declare them as functions. */
void taskENTER_CRITICAL(void) { vPortEnterCritical(); }
void taskEXIT_CRITICAL(void) { vPortExitCritical(); }
void portENTER_CRITICAL(void) { vPortEnterCritical(); }
void portEXIT_CRITICAL(void) { vPortExitCritical(); }
ubase taskENTER_CRITICAL_FROM_ISR(void) { return save_and_mask(); }
void taskEXIT_CRITICAL_FROM_ISR(u8 saved) { RESTORE(saved); }
ubase portSET_INTERRUPT_MASK_FROM_ISR(void) { return save_and_mask(); }
void portCLEAR_INTERRUPT_MASK_FROM_ISR(u8 saved) { RESTORE(saved); }
void taskDISABLE_INTERRUPTS(void) { MASK(); }
void taskENABLE_INTERRUPTS(void) { UNMASK(); }
void portDISABLE_INTERRUPTS(void) { MASK(); }
void portENABLE_INTERRUPTS(void) { UNMASK(); }
