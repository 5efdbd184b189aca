/* The glue that nrfx asks of a project, and the calls behind it in the nRF5 SDK. */
#include <irqcheck_kernel.h>

void NRFX_CRITICAL_SECTION_ENTER(void) { enter_critical(); }
void NRFX_CRITICAL_SECTION_EXIT(void) { leave_critical(); }
void CRITICAL_REGION_ENTER(void) { enter_critical(); }
void CRITICAL_REGION_EXIT(void) { leave_critical(); }
void app_util_critical_region_enter(void *nested) { enter_critical(); }
void app_util_critical_region_exit(u8 nested) { leave_critical(); }
u32 sd_nvic_critical_region_enter(u8 *nested) { *nested = BYTE(NESTING) != 0; enter_critical(); return 0; }
u32 sd_nvic_critical_region_exit(u8 nested) { leave_critical(); return 0; }

#ifdef __thumb__
void NRFX_IRQ_ENABLE(u8 line) { NVIC_EnableIRQ(line); }
void NRFX_IRQ_DISABLE(u8 line) { NVIC_DisableIRQ(line); }
u8 NRFX_IRQ_IS_ENABLED(u8 line) { return NVIC_GetEnableIRQ(line); }
void NRFX_IRQ_PRIORITY_SET(u8 line, u32 priority) { NVIC_SetPriority(line, priority); }
void NRFX_IRQ_PENDING_SET(u8 line) { NVIC_SetPendingIRQ(line); }
void NRFX_IRQ_PENDING_CLEAR(u8 line) { NVIC_ClearPendingIRQ(line); }
u32 sd_nvic_EnableIRQ(u8 line) { NVIC_EnableIRQ(line); return 0; }
u32 sd_nvic_DisableIRQ(u8 line) { NVIC_DisableIRQ(line); return 0; }
u32 sd_nvic_SetPriority(u8 line, u32 priority) { NVIC_SetPriority(line, priority); return 0; }
u32 sd_nvic_ClearPendingIRQ(u8 line) { NVIC_ClearPendingIRQ(line); return 0; }
#endif
