/* The global enable bit and the instructions that every machine has. */
#include <irqcheck_model.h>

void __model_close(void) { CLOSE_FLAG(); }
void __model_open(void) { OPEN_FLAG(); }
void __model_sleep(void) { __irq_sleep(); }
void __model_nothing(void) {}
void __model_return(void) { __irq_exit(0); }
u32 __model_any(void) { return __irq_input(); }
