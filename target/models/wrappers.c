/* What runs at the start and the end of a handler that nothing masks, and of a function that masks by its attribute. */
#include <irqcheck_model.h>

extern u8 __model_save_flag(void) { u8 saved = BYTE(FLAG); CLOSE_FLAG(); return saved; }
extern void __model_restore_flag(u8 saved) { BYTE(FLAG) = saved; }
extern void __model_open_flag(void) { OPEN_FLAG(); }
