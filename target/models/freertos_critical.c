/* FreeRTOS critical sections. */
#include <irqcheck_freertos.h>

void vPortEnterCritical(void)
{
#if STACKS_FLAG
    enter_critical();
#else
    IN_TASK();
    __irq_atomic_begin();
    MASK();
    BYTE(NESTING)++;
    __irq_atomic_end();
#endif
}

/* The count is zero already if the task has blocked in the section. */
void vPortExitCritical(void)
{
#if STACKS_FLAG
    leave_critical();
#else
    __irq_atomic_begin();
    u8 depth = BYTE(NESTING);
    BYTE(NESTING) = depth - (depth != 0);
    if (depth <= 1 && !(STAYS_MASKED && BYTE(STOPPED)))
        UNMASK();
    __irq_atomic_end();
#endif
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
