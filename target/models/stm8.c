/* The interrupt mask of the STM8. The flag is closed at level 3, and LEVEL holds any level below that. */
#include <irqcheck_model.h>

void __model_rim(void) { BYTE(LEVEL) = 0; OPEN_FLAG(); }
void __model_wfi(void) { __irq_atomic_begin(); __model_rim(); __irq_sleep(); __irq_atomic_end(); }

/* SDCC's __critical ends in rim, whatever the level was before. */
u8 __critical_enter(void) { CLOSE_FLAG(); return 0; }
void __critical_leave(void) { __model_rim(); }

/* A handler runs at the level that ITC_SPR gives it. */
u8 __wrapper_level_enter(u8 line)
{
    u8 outer = BYTE(LEVEL), code = BYTE(0x7F70 + line / 4) >> line % 4 * 2 & 3;
    if (code < 2) {
        BYTE(LEVEL) = 2 - code;
        SET_FLAG(1);
    }
    return outer;
}

void __wrapper_level_leave(u8 outer) { BYTE(LEVEL) = outer; }
