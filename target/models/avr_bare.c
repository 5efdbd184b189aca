/* The macros of avr-libc, for programs that declare them as functions. */
#include <irqcheck_model.h>

void cli(void) { CLOSE_FLAG(); }
void sei(void) { OPEN_FLAG(); }
void sleep_cpu(void) { __irq_sleep(); }
