/* A signal's handler is an interrupt handler. */
#include <irqcheck_model.h>

void *signal(int number, void *handler) { __irq_install_shared(IRQ_NO_LINE, handler, 0); return 0; }
int sigaction(int number, void *const *action) { if (action) signal(number, *action); return 0; }
