/* The interrupt flag of x86, under the names that compilers give it. */
#include <irqcheck_model.h>

void _disable(void) { CLOSE_FLAG(); }
void _enable(void) { OPEN_FLAG(); }
void cli(void) { CLOSE_FLAG(); }
void sti(void) { OPEN_FLAG(); }
void __halt(void) { __irq_sleep(); }
u32 __model_get_flags(void) { return BYTE(FLAG) << 9 | 2; }
void __model_set_flags(u32 flags) { BYTE(FLAG) = flags >> 9 & 1; }
u32 __readeflags(void) { return __model_get_flags(); }
void __writeeflags(u32 flags) { __model_set_flags(flags); }
