/* What runs at the start and the end of a handler that nothing masks, and of a function that masks by its attribute. */
#include <irqcheck_model.h>

u8 __wrapper_save_flag(void) { u8 saved = BYTE(FLAG); CLOSE_FLAG(); return saved; }
void __wrapper_restore_flag(u8 saved) { BYTE(FLAG) = saved; }
void __wrapper_open_flag(void) { OPEN_FLAG(); }
