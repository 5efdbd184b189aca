/* The critical sections and the ports of uC/OS-II and uC/OS-III. */
#include <irqcheck_ucos.h>

/* The ports that use BASEPRI leave PRIMASK open. */
#if defined __thumb2__ && MASK_LEVEL
#define REOPEN() SET_FLAG(1)
#else
#define REOPEN()
#endif

unsigned CPU_SR_Save(void) { u8 saved = save_and_mask(); REOPEN(); return saved; }
void CPU_SR_Restore(u8 saved) { RESTORE(saved); REOPEN(); }
unsigned OS_CPU_SR_Save(void) { return CPU_SR_Save(); }
void OS_CPU_SR_Restore(u8 saved) { CPU_SR_Restore(saved); }
void CPU_IntDis(void) { CLOSE_FLAG(); }
void CPU_IntEn(void) { OPEN_FLAG(); }
void CPU_IntDisMeasStart(void) {}
void CPU_IntDisMeasStop(void) {}
void CPU_Init(void) {}
void OSIntEnter(void) {}
void OSIntExit(void) {}
void OSSched(void) {}
void OS_CPU_SysTickInit(void) { start_tick(); }
void OS_CPU_SysTickInitFreq(void) { start_tick(); }

/* The kernel's macros, for programs that declare them as functions. */
void OS_ENTER_CRITICAL(void) { enter_critical(); }
void OS_EXIT_CRITICAL(void) { leave_critical(); }
void CPU_CRITICAL_ENTER(void) { enter_critical(); }
void CPU_CRITICAL_EXIT(void) { leave_critical(); }
void OS_CRITICAL_ENTER(void) { enter_critical(); }
void OS_CRITICAL_EXIT(void) { leave_critical(); }
void CPU_SR_ALLOC(void) {}
