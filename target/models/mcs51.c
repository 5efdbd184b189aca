/* The __critical of SDCC, and the intrinsics of Keil's C51. */
#include <irqcheck_model.h>

/* One instruction, JBC, tests and clears EA. */
u8 __critical_enter(void)
{
    __irq_atomic_begin();
    u8 saved = BYTE(FLAG);
    SET_FLAG(0);
    __irq_atomic_end();
    return saved;
}

void __critical_leave(u8 *saved) { __irq_set_bits((void *)FLAG, 1, FLAG_MASK, *saved); }

void _nop_(void) {}
u8 _crol_(u8 x, u8 n) { return x << (n & 7) | x >> (-n & 7); }
u8 _cror_(u8 x, u8 n) { return _crol_(x, -n); }
u16 _irol_(u16 x, u8 n) { return x << (n & 15) | x >> (-n & 15); }
u16 _iror_(u16 x, u8 n) { return _irol_(x, -n); }
u32 _lrol_(u32 x, u8 n) { return x << (n & 31) | x >> (-n & 31); }
u32 _lror_(u32 x, u8 n) { return _lrol_(x, -n); }
